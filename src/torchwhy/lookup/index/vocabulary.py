"""What the question search knows of words. It is all worked into the index when that is built."""

_STOP_WORDS = """
a an the i my me we our you your it its is are was were be been being am do does did done doing of
to in on at for with and or if so that this these those there what why how which when where who
can could should would will have has had having get gets got getting s t m ve don doesn isn from
by as into about any some just use used using way ways best right proper properly correct
correctly exactly actually really please help question possible want need trying try given
specific certain then than but also here they them their pytorch torch nn understanding understand
explain meaning purpose example simple issue problem problems issues function method via while
still handle deal very work works working python tutorial seem seems newbie beginner noob
regarding anyone someone something thing things solved etc obtain obtained obtaining difficulty
doubt doubts whats clarification clarify clarity dramatically effectively anybody somebody elegant
manner approach inquiry shall conceptual questions trouble able ensure dealing explanation idea
ideas simply achieve anyway various confused advice suggestion suggestions kindly pytoch pyorch
pytroch corresponding encountered
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# Each line's words are searched as its first.
_SYNONYMS = """
cuda gpu gpus nvidia graphics
memory vram
grad gradient gradients
parameter param params
model network net networks nets
output ouput
tensor tesnor
colab colaboratory
reproducibility repeatability
dim dimension dimensions axis axes dimensional dimensionality dimention dimentions
conv convolution convolutions convolutional
optimizer optimiser optim
eval evaluation evaluate evaluating
freeze frozen
gray grey greyscale grayscale
libtorch cpp
mac macbook macos apple m1 m2 m3 m4 imac
image images img picture pictures photo photos pic pics
numpy np ndarray
init initialize initialise initialization initialisation initializing initialized initializer
normalize normalise normalisation normalising
regularization regularisation regularizer
cat concat concatenate concatenation concatenating
multiply multiplication multiplying multiplied matmul
difference vs versus differences
remove delete deleting removing strip
detect see sees recognize recognise recognized detected detecting
display show visualize visualise visualizing visualization showing displaying
multiple several multi
not cannot never no won without unable
int integer integers ints
bool boolean
max maximum largest biggest highest
min minimum smallest lowest
mean average averaging
conda anaconda miniconda
create make build construct creating making generate generating
convert conversion turn cast casting
index indices indexes indexing
matrix matrices
resize upscale downscale upscaling
lstm gru bigru
imbalanced imbalance unbalanced
find found
slow slowly slower
fast faster speedup
train training
backward backprop backpropagation backpropagate backwards backpropogation backpropogate
backward backpropagating backpropagated backpropagates backproping
"""
SYNONYMS = {word: line.split()[0] for line in _SYNONYMS.split("\n") for word in line.split()[1:]}

# Snowball would make these one with others: "confused", "normalize", "position", "transform".
UNSTEMMED = frozenset(
    {"confusion", "normal", "interpreter", "positive", "transformer", "generator"}
)

# Written as one word, and as several.
COMPOUNDS = {
    "inplace": "in place",
    "bilstm": "bidirectional lstm",
    "lr": "learning rate",
    "bn": "batch norm",
    "gn": "group norm",
    "batchnormalization": "batch norm",
    "oom": "out memory",
    "ddp": "distributed data parallel",
    "finetune": "fine tune",
    "finetuning": "fine tune",
    "onehot": "one hot",
    "elementwise": "element wise",
    "multilabel": "multi label",
    "multiclass": "multi class",
    "kfold": "k fold",
    "fp16": "float 16",
    "fp32": "float 32",
    "bf16": "bfloat 16",
    "fc": "fully connected",
    "multigpu": "multi gpu",
    "multioutput": "multi output",
    "multidimensional": "multi dimensional",
    "convnet": "cnn",
    "minibatch": "mini batch",
    "acc": "accuracy",
    "dtype": "data type",
    "datatype": "data type",
}
