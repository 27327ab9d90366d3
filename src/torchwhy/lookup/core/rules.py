"""The patterns and thresholds that decide what the lookup finds. `limits` bounds its work.

Each has a case in tests/lookup_cases.py that fails without it. A wording's weight is the sum of its
words': one that only one answer's errors use weighs 100, and "the" 15.
"""

from torchwhy.lookup.core.log_syntax import COLOUR, ERROR_TYPE
from torchwhy.lookup.core.runtime import Pattern

_QUOTED = r'"[^"\n]{1,200}", '
_QUOTE, _NAME = "(['\"`]?)", r"[A-Za-z_]\w{0,99}"
_MODULE = rf"torch(?:vision)?(?:\.{_NAME}){{0,12}}"

# Step 1, text -> lines.

# The address of a thread, with nothing else. It is searched by its words, and never fetched.
THREAD_ADDRESS = Pattern(
    r"^[ \n]{0,9}(?:https?://)?[a-z.]{4,60}/(?:t|questions/[0-9]{1,12})/([a-z0-9-]{3,300})"
    r"(?:[/?#][^ \n]{0,200})?[ \r\n]{0,9}$"
)
# Colour codes, also spelled out; box drawing; Markdown's bold; what Windows calls a dtype.
NOISE = Pattern(
    COLOUR.source + r"|(?:\\x1b|\\u001b|\\033)?\[[0-9;]{1,12}m"
    r"|[\u2500-\u257f\u200b\ufeff\x00]|\*\*(?=[A-Z]|what\()|(?<=[a-z:)])\*\*(?![a-z0-9(])"
    r"|\*\*(?= {0,9}(?:\r?\n|$))|\bstruct (?=c10::(?:Half|BFloat16))"
)
# A newline written as two characters, as in JSON. "C:\new" is a path.
ESCAPED_NEWLINE = Pattern(r"\\n(?![a-z])|\\n(?=[a-z_.]{1,60}\.[A-Z])")
# The end of a progress bar, which has no newline of its own.
PROGRESS_BAR = Pattern(r"((?:it/s|s/it)[^\]\n]{0,200}\])(?=[^\n])")
# A bug report's form, which gives the type and the message on two lines.
REPORT_FORM = Pattern(r"Exception Type: *([A-Za-z_.]{1,80}) *\n[- ]{0,4}Exception Message:")
# Old releases print this before "cuda runtime error (59) : ...", or in its place.
CUDA_CHECK = Pattern(r"THCudaCheck FAIL [^\n]{0,300}?error=([0-9]{1,3})")
# Where a traceback that lost its newlines had them.
LOST_NEWLINE = Pattern(rf'(?<=[^ ]) +(?=File "[^"]{{1,300}}", line [0-9]|{ERROR_TYPE}: )')
# All but the first three of a long list of keys.
LONG_LIST = Pattern(rf"((?:{_QUOTED}){{3}})(?:{_QUOTED}){{3,}}")
# A terminal cut the lines if this many have the same, greatest, length, and that is this wide.
WRAPPED_LINES = 2
NARROWEST_TERMINAL = 40
# What a launcher, a container, a logger, an exception group or Markdown puts before every line.
PREFIX = Pattern(
    r"^(?:\[(?:rank|default)[0-9]{1,5}\]: ?|[A-Za-z0-9_.-]{1,60} +\| ?|[0-9]{1,4}: "
    r"| {2,20}[|+] |\([A-Za-z_0-9 ]{1,60} pid=[^)]{1,60}\) ?|\[(?:pod/[^\]]{1,120}"
    r"|[0-9,]{1,12})\](?:<std...>:)? ?"
    r"|\[?[0-9]{4}-[0-9-]{5}[T ][0-9:.,]{8,18}Z?\]? ?|(?:ERROR"
    r"|INFO) [0-9-]{5} [0-9:]{8} [^ ]{0,60}\] ?"
    + rf'|(?:> ?){{1,4}}(?= {{0,4}}File "|Traceback|{ERROR_TYPE}:))+'
)

# Step 1, lines -> entries.

# The name of an exception or a warning, before its message.
EXCEPTION = Pattern(rf"(?<![A-Za-z0-9_.])({ERROR_TYPE}) ?:(?!:) *")
# Under a traceback, any class's name will do, with no message too.
BARE_EXCEPTION = Pattern(r"^((?:[A-Za-z_][A-Za-z0-9_]*\.)*[A-Z][a-z]+[A-Z][A-Za-z]*)(?:: *|$)")
# C++ exceptions, and a CUDA kernel's failed assertion.
NATIVE_EXCEPTION = Pattern(
    r"terminate called after throwing|^ *what\(\): *"
    r"|Assertion .{1,200} failed\."
)
CRASH = Pattern(
    r"Segmentation fault|Illegal instruction|Bus error|Floating point exception|OOMKilled"
    r"|(?:^|[0-9] )Killed(?: |:|$)|Aborted(?: +\(core|$)|Fatal Python error"
    r"|Windows fatal exception|free\(\): (?:invalid|double)|double free or corruption"
    r"|exit code (?:-?[0-9]{10}|13[245679])\b|[Kk]ernel (?:appears to have )?(?:died|crashed)"
)
# A failure that is no exception, as pip, a compiler or a logger reports it.
REPORT = Pattern(
    r"\b(?:ERROR|FATAL|CRITICAL)\b|(?:^|: )(?:fatal )?[Ee]rror:|CMake Error|undefined reference"
    r"|failed \(exitcode|(?:^|\[)E[0-9]{3,4} "
)
LOGGED_WARNING = Pattern(r"\bWARN(?:ING)?\b|(?:^|[ \[])W[0-9]{3,4} |(?:^|[:\]] )[Ww]arning:")
TRACEBACK = Pattern(r"Traceback (?:of TorchScript[^(]{0,40})?\(most recent call last\)")
# Any other prefix is learnt from a traceback's first line. This part of it differs between lines.
CHANGES_IN_A_PREFIX = Pattern(r"[0-9]")
# Python's, IPython's, pytest's and rich's.
FRAME = Pattern(
    r'File "[^"]{1,400}", line [0-9]|^ *(?:File [^ ]|Cell In ?\[|Input In \[)'
    r"|^ *<ipython-input[^>]*>(?!:[0-9]+: )"
    r"|\.py(?::[0-9]+)? in [A-Za-z_<]|^[^ ]{1,300}\.py:[0-9]+:(?: in .*| [A-Za-z]*| ?)$"
)
# Code that a traceback quotes. It may hold the text of errors that were never raised.
SOURCE_LINE = Pattern(r"^(?: {2}|\t|-*> |\u2771| ?[0-9]{1,5} )")
# The last line of a traceback that was copied without its message, and the words in it.
LAST_RAISE = Pattern(rf"""^[ 0-9>-]{{1,20}}raise ({ERROR_TYPE})\(f?["']([^"{{%\\]{{1,300}})""")
# A line of a program that holds a message, which it may never have raised.
MESSAGE_IN_CODE = Pattern(r"""^[ \t]*(?:raise [A-Za-z_.]+\(|assert )|^(?: {4}|\t)[ \t]*f?["']""")
# A line of a program that is running well. It ends a message, and is no question.
PROGRESS = Pattern(
    r"(?:^|[^a-z])(?:[Ee]poch|[Ss]tep|[Ii]ter(?:ation)?"
    r"|[Bb]atch)[ :=\[]{1,3}[0-9].*[0-9]\.[0-9]"
    r"|[0-9] ?(?:it/s|s/it)|[Ll]oss'?[:=] ?[0-9]|^(?:[^ ]{1,40} ){0,3}\[?INFO\b"
)
# Such a line is read all the same if it holds one of these: a bar runs into what follows it.
INTERRUPTED_PROGRESS = Pattern(r"Error|Traceback|Warning|Exception|Segm|Killed|etrying|\?")
# Of a long log in which no two lines are alike, only the parts that hold one of these are read.
# Give it a piece of each new pattern that starts an entry, or changes what an earlier one means.
TROUBLE = Pattern(
    r'Error|error:|ERROR|FA[IT]|CRIT|xception|Traceback|File "|Failed|failed[.]|Unsupported|___ '
    r"|Warning|warning:|WARN|[EW][0-9]{3,4} |terminate|what\(\)|Segm|Illegal|Bus e|Killed|Aborted"
    r"|Fatal|free\(\)|double free|exit ?code|ernel|undefined ref|TorchScript|raised:"
    r"|etrying|alling back|kipping|ecovered|(?:code|status) 0"
)
# Above an exception with no traceback, this many lines may be the code that raised it.
LINES_ABOVE = 3
# Advice that PyTorch adds under many different errors.
BOILERPLATE = Pattern(
    r"kernel errors might be asynch|For debugging consider passing"
    r"|Compile with .TORCH_USE|^Exception raised from|^frame #"
)
RAISED_FROM = Pattern(r"exception was the direct cause of the following")
RAISED_WHILE_HANDLING = Pattern(r"During handling of the above exception")
# An exception that Python prints and survives.
SURVIVED = Pattern(r"Exception ignored|Exception in thread|Error in atexit")
# After an exception: the program caught it.
RECOVERY = Pattern(
    r"^.{0,60}\b(?:[Rr]etrying|[Ff]alling back|[Ss]kipping (?:this |the )?batch|[Rr]ecovered)\b"
    r"|(?:finished with|exited with) (?:exit )?(?:code|status) 0$"
)
# Of pytest and of unittest.
TEST_HEADING = Pattern(r"^_{3,} .{1,300} _{3,}$|^(?:ERROR|FAIL): [A-Za-z0-9_]+ \([A-Za-z0-9_.]+\)")
TEST_ERROR = Pattern(r"^E(?: {3}|$)")
TEST_SUMMARY = Pattern(r"^(?:FAILED|ERROR) [^ ]{1,300}\.py")

# Step 1, entries -> what ended the program.

# It carries another exception, which follows it.
WRAPPER = Pattern(
    r"Caught [A-Za-z_.]+ in (?:DataLoader|replica|pin memory)|failed in the TorchScript interp"
    r"|terminated with the following error|terminate called after|backend=.{1,60} raised:"
)
# A launcher's word that a program failed. It explains nothing if the reason is in view.
LAUNCHER = Pattern(
    r"ChildFailedError|CalledProcessError|SignalException|ProcessExitedException"
    r"|^Aborted|exit code (?:134|-1073740791)"
)
# The same, in a line of the launcher's log.
LAUNCHERS_REPORT = Pattern(r"failed \(exitcode")
# What an earlier failure brings about: in a kernel, on another rank, or in a library's import.
CONSEQUENCE = Pattern(
    r"device-side assert|CUBLAS_STATUS|CUDNN_STATUS|Connection (?:closed|reset) by peer"
    r"|Broken pipe|Watchdog caught|NCCL communicator was aborted|exited unexpectedly"
    r"|Failed to import [^ ]+ because of the following|Could not import module .{1,80} Are this"
)
# How many lines above either of these its reason may lie.
CONSEQUENCE_LINES = 400

# Step 1, text -> a post.

_SMALL_WORD = (
    r"(?:^| )(?:[Ii]|[Tt]h(?:e|is|at)|[Mm]y|[Hh]ow|[Ww]h(?:y|at|ich|en)|an?|to|of|is|are|it|but"
    r"|and|with|do(?:es)?|can|have|not|get|got|gave|gives)(?=[ ,'])"
)
# A line is a sentence if it has two of these words, and is not code or a program's message.
SENTENCE = Pattern(rf"{_SMALL_WORD}.*{_SMALL_WORD}")
NOT_PROSE = Pattern(rf"""^(?: {{2}}|\t|["']|# ?[a-z]|[^ ]+ [+-]?= |(?:[^ ]+ )?{ERROR_TYPE}:)""")
# Among a program's output, only these show that a person wrote the sentences.
AUTHOR = Pattern(r"\b(?:I|[Mm]y|i(?= (?:am|have|get)|'m))[ ']|\b(?:[Hh]ow|[Ww]h(?:y|at)) .*\?")
SPEAKS_OF_WARNING = Pattern(r"[Ww]arn|[Mm]essage|[Dd]eprecat")
ADDRESS = Pattern(r"https?://[^ \n)]*")
# The first line is the title if it has no more words than this, and is no code or preamble.
TITLE_WORDS = 28
NOT_A_TITLE = Pattern(
    r"^(?: {2}|\t|```|(?:import|from|def|class|Hi|Hello|Traceback)\b|[^ ]+ = )|:$"
)
SENTENCE_END = Pattern(r"(?<=[.?!]) +")
# A sentence that says nothing of the problem.
SMALL_TALK = Pattern(
    r"new to|beginner|^H(?:i|ello)\b|[Tt]hank|help|doing wrong|missing\?|[Aa]ny (?:idea|sugg)"
    r"|(?:fix|solve|do|resolve) (?:this|it|that)\b"
)
# A post with such a question is about the error that it quotes.
SPEAKS_OF_FAILURE = Pattern(
    r"[Ee]rror|ERROR|[Ee]xception|[Ww]arning|[Ff]ail|[Cc]rash|[Tt]raceback|[Mm]ismatch|[Ww]rong"
    r"|\b(?:[Ff]ix|[Bb]ug|[Bb]reaks?|[Rr]aises?|[Tt]hrows?|[Uu]nable|[Cc]annot|[Cc]an't)\b"
    r"|(?:not|n't) (?:work|run|load)|(?:this|that|it) (?:mean|happen)"
)
# So is one whose question only tells what its author was doing.
NARRATIVE = Pattern(r"^(?:I|[Mm]y|[Ww]e|i)[ '][^?]*$")

# Step 2, a message -> wordings.

# How much text a slot may stand for.
SLOT_CHARACTERS = 900
# A wording under this weight must open the message or a clause: "list index out of range" is
# not "index out of range".
SHORT_WEIGHT = 230
# A wording that is only this name is for the exception with no message.
BARE_WORDING = Pattern(r"^NotImplementedError$")
# Added to a wording whose `when` or `alongside` holds, so that the special case leads.
WHEN_BONUS = 150
ALONGSIDE_BONUS = 1500
# Multiplies a wording on a message's first line, unless that line only introduces the rest.
FIRST_LINE_FACTOR = 3
# Two answers that fit within this weight of each other are too close to call.
MARGIN = 10
# The least weight of a piece of a wording, where the paste simply begins or ends.
CUT_OFF_WEIGHT = 180
# The same, of the first words of an exception's message, with PyTorch in view.
OPENING_WEIGHT = 150
# How a person's words begin, after a message that they cut off.
TYPED_WORDS = Pattern(
    r"[ \n.](?:[Hh]ow (?:do|can|to|should)|[Ww]h(?:y|at)|[Aa]ny (?:idea|help|sugg)[a-z]*|[Hh]elp"
    r"|(?:[Cc]an|[Dd]oes) (?:any|some)(?:one|body)|[Pp]l(?:ease|s) help|[Tt]hanks|(?:when )?I"
    r"|(?:when )?i(?= (?:am|do|get|have|run|tr)|'m))\b"
)
# Where words differ: the least weight and share of the wording, or a weight that is enough.
NEAR_WEIGHT = 330
NEAR_PERCENT = 72
LONG_WEIGHT = 620
# How many words of its own the message may have among the wording's.
STRAY_WORDS = 4
# What each of them takes off the weight.
STRAY_COST = 12
# A word this long may have a slip of the keys.
TYPO_LETTERS = 5
# One of these in place of another makes another error, however much else agrees.
DECISIVE_WORD = Pattern(
    r"^(?:not|no|cpu|cuda|mps|meta|xpu|hip|(?:b?float|double|half|u?int|long|short"
    r"|byte|char|bool"
    r"|complex[a-z]*)(?:[0-9][0-9a-z_]*)?"
    r"|[a-z0-9_]+_(?:cpu|cuda)|(?:cpu|cuda|mps)[a-z0-9]+type"
    r"|[a-z0-9]+tensor|target|weight|bias)$"
)
# The least weight and share of a wording for its page to be called related.
RELATED_WEIGHT = 200
RELATED_PERCENT = 55

# Step 2, whose error it is. All are matched in lower case, with `/` in paths.

PYTORCH = Pattern(
    r"torch|(?:\b|lib)c10d?(?![0-9a-z])|aten[:/]|caffe2|tensor(?!flow|rt)|cuda"
    r"|data(?:loader|parallel)|state_dict|\bnn\.|in forward\b"
    r"|\.to\(.?(?:self\.)?(?:device|cpu|mps)|\.cpu\(\)|\.logits|input_ids|optimizer\.|from_pretrained"
    r"|[.'](?:backward|detach|unsqueeze|permute|requires_grad|zero_grad|contiguous|grad)\b"
    r"|\.(?:item|float|long|half|dim|numel|parameters)\(\)|\.size\(-?[0-9]|self\.forward\("
    r"|\bcriterion\(|(?:train|val|test|data)_loader"
    r"|lr_?scheduler|reducelronplateau|scheduler\.step|\bmodel\.eval\(\)"
    r"|(?<!nonetype)' object has no attribute '(?:to|cpu|dim|float|long|numel|log_softmax)'"
    r"|ordereddict' object has no attribute '(?:eval|train|to|parameters)'"
)
# What Python itself says, of any program. Such a wording is `generic` without saying so.
PYTHON_MESSAGE = Pattern(
    r"has no attribute|object is not (?:callable|subscriptable|iterable)|has no len\(\)"
    r"|values to unpack|positional argument|unexpected keyword argument|unsupported operand"
    r"|not supported between|no module named|cannot import name|can't get attribute"
    r"|list index out of range|cannot open shared object|(?:can't|cannot) pickle"
    r"|ran out of input|' is not defined"
)
# Python's errors about a file or a number. A page that only shares their words is not related.
EVERYDAY_ERROR = Pattern(r"\[errno [0-9]|invalid literal for|cannot open shared object")
# A line of the reader's that calls PyTorch. C++ leaves no frame of its own under it.
CALLS_PYTORCH = Pattern(
    r"(?<![a-z0-9_.])(?:torch|f|nn)\.[a-z_.0-9]+\("
    # Methods that a tensor has, and that Python's own types and NumPy's arrays do not.
    r"|\.(?:roll|flip|gather|scatter|permute|unsqueeze|expand|narrow|unfold|topk|masked_fill"
    r"|index_select|chunk|clamp|multinomial|quantile|backward)_?\("
)
# These word errors as PyTorch does. Named where PyTorch is not, the error is theirs.
RIVAL = Pattern(
    r"(?:^|[^a-z])(tensorflow|keras|jaxlib|jax\b|flax|paddle|mxnet|mindspore|oneflow"
    r"|jittor|chainer"
    r"|theano|tinygrad|cupy|numba|xgboost|lightgbm|catboost|tensorrt|ggml"
    r"|llama[ ._]?(?:cpp|runner)"
    r"|ollama|ctranslate|mlx\b|cudf)"
)
# Where a traceback ends in one of these, a message of Python's is about that library. So is
# a question that names one, and not PyTorch.
UNRELATED_LIBRARY = Pattern(
    r"^(?:pandas|sklearn|scipy|polars|requests|urllib3|django|flask|sqlalchemy|pydantic|pyspark"
    r"|tensorflow|keras|jax|paddle|yaml|cv2)$"
)
LIBRARY_FRAME = Pattern(r"(?:site|dist)-packages/+([a-z0-9_]+)")

# Step 2, a name that is missing. It has both its quotes or neither, so it is not one cut short.

# Python adds the words that are ruled out here when what it imported is not PyTorch.
MISSING_ATTRIBUTE = Pattern(
    rf"(?<!initialized )[Mm]odule {_QUOTE}({_MODULE})\1 has no attribute {_QUOTE}({_NAME})\3"
    r"(?!\w| \(consider renaming)"
)
MISSING_IMPORT = Pattern(
    rf"[Cc]annot import name {_QUOTE}({_NAME})\1 from {_QUOTE}({_MODULE})\3"
    r"(?!\.?\w|(?<='torch') \(unknown location| \(consider renaming)"
)
MISSING_MODULE = Pattern(
    rf"[Nn]o module named {_QUOTE}({_MODULE})\.({_NAME})\1(?!\.?\w|; '[a-z]+' is not a package)"
)
MISSING_METHOD = Pattern(
    rf"(?:(?<![\w.])(?:torch\.)?Tensor.? object|type object .Tensor.) has no attribute "
    rf"{_QUOTE}({_NAME})\1(?!\w)"
)
# A query that is only a name.
DOTTED_NAME = Pattern(rf"^`?((?:torch|torchvision|nn|optim)(?:\.{_NAME}){{1,12}})(?:\(\))?`?$")
# A name this long may be a slip of the keys for another.
NAME_TYPO_LETTERS = 5

# Step 3, a question -> answers. Scores run from 0 to about 100.

# A longer text is searched as a post.
QUESTION_WORDS = 80
# A program's advice to its user is a message, and no page that shares its words answers it.
ADVICE = Pattern(
    r"[a-z`')][.!;,] +(?:[Pp]lease (?:use|set|pass|call|install|make sure)|Make sure) "
)
# An ending is taken off a word only if this many letters are left.
SHORTEST_STEM = 3
# A word this long that no page uses may be a slip of the keys.
QUESTION_TYPO_LETTERS = 7
# Or it may be two words that lack their space, if each has this many letters.
COMPOUND_LETTERS = 3
# The share of the score that the nearest title, heading or `asked_as` has, by its words.
PHRASE_PERCENT = 22
# And the share of the few that are nearest in meaning. The page's text has the rest.
MEANING_PERCENT = 32
CLOSEST_PHRASES = 3
# Added to a page that answers a question, and not an error.
HOW_TO_BONUS = 5
# Taken off a page about libtorch, unless the question shows that it is about C++.
CPP_PENALTY = 15
CPP = Pattern(r"c\+\+|cpp|cxx|libtorch|::|cmake|g\+\+|from_blob|ivalue|\.h\b")
# Added where the page's phrases have the question's words in the same order.
ORDER_BONUS = 13
# Added where "A to B" runs the same way as in its phrases, and taken off where it is reversed.
DIRECTION_BONUS = 13
# How many terms beside "to" or "from" are its A and its B.
DIRECTION_REACH = 2
# An answer has this score, and this lead over the next page.
ANSWER_SCORE = 55
ANSWER_LEAD = 22
# A question that is nearly in a page's own words has this score, and needs half of that lead.
HIGH_SCORE = 100
# Pages are related if the best has this score, and they have this share of it.
RELATED_SCORE = 33
RELATED_TO_BEST_PERCENT = 62

# Step 3, a post -> answers. Its question is scored as above, and its body adds to that score.

BODY_PERCENT = 50
# What a word of its code counts, against a word of its sentences.
CODE_PERCENT = 30
# A term has half of its full weight when it is used this much. One use in a sentence is 100.
HALF_WEIGHT_PERCENT = 150
# An answer has this score, and this lead over the next page.
POST_ANSWER_SCORE = 100
POST_ANSWER_LEAD = 32
POST_RELATED_SCORE = 50
# A post may ask about something else than the error that it quotes, if another page has this score.
# The words of a log alone, such as a model's chat above a traceback, stay under it.
OTHER_QUESTION_SCORE = 70
