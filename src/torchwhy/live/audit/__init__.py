"""Watches a program's first steps for mistakes that raise nothing. It changes no result.

`auditor` decides when to watch, and tells each class in `checks/` what the program does.
"""
