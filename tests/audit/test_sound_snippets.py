"""The answers' sound code is many small programs, by many hands, that must raise no alarm."""

from benchmarks.audit import job_for, sound_snippets

# These are slow to start, and `python -m benchmarks.audit snippets` takes them too.
SLOW = ("compile", "export", "distributed", "multiprocessing", "num_workers", "matplotlib")


def test_no_sound_snippet_that_trains_has_a_finding(audited):
    jobs = [job_for(snippet) for snippet in sound_snippets()]
    codes = {job.name: "".join(job.files.values()) for job in jobs}
    chosen = [
        job
        for job in jobs
        if ".backward(" in codes[job.name] and not any(word in codes[job.name] for word in SLOW)
    ]
    outcomes = audited(chosen).values()
    assert len(outcomes) > 300
    assert [each.name for each in outcomes if each.error or each.summary["failures"]] == []
    found = {(each.name.partition(":")[0], rule) for each in outcomes for rule in each.rules}
    # It gives its layer no gradient on purpose, to show weight decay alone.
    assert found == {("constrain-parameters", "zero-gradient")}
