#include "saved_model/op_forms.h"

#include <array>
#include <map>
#include <ranges>
#include <stdexcept>

#include "graph/op.h"

namespace reckon {
namespace {

struct OpForm {
  std::string_view ops;
  /// A word for each: a dtype, "float", "number", "key" (string or int64), "any", or "value", which is any but void and
  /// is enough where the shape rule checks. One that ends in "?" may be left out, and one in "*" also repeated.
  std::string_view inputs;
  /// NAME:KIND for each, where the kind is a field of Attr in graph.proto. One that ends in "?" may be left out.
  std::string_view attrs = {};
  size_t variables = 0;
};

constexpr auto kOpForms = std::to_array<OpForm>({
    {"Abs Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh DecodeBase64 DescendingOrder Elu EncodePng Erf Erfc Erfinv "
     "Exp "
     "Expm1 Floor Lgamma Log Log1p LogicalNot MatrixDeterminant MatrixInverse Neg Relu Round Rsqrt SerializeTensor "
     "Shape "
     "Sigmoid Sign Sin Sinh Softplus Sqrt Square StringLower StringLowerUtf8 StringStrip StringUpper Tan Tanh ToRagged "
     "Unique UniqueElements Where",
     "value"},
    {"AddV2 Atan2 BiasAdd BitwiseAnd BitwiseOr BitwiseXor BroadcastLike DivNoNan Equal FloorDiv FloorMod GatherNd "
     "LeftShift Less LessEqual LogicalAnd LogicalOr LogicalXor Maximum Minimum Mul NotEqual Pow RaggedTensorToTensor "
     "RealDiv ReshapeLike RightShift SigmoidCrossEntropy SparseSoftmaxCrossEntropyWithLogits Sub",
     "value value"},
    {"Range SegmentSpread SegmentSum SelectV2 UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd "
     "UnsortedSegmentSum",
     "value value value"},

    // Sources and control.
    {"Placeholder", "", "dtype:dtype shape:shape"},
    {"ReadVariableOp", "", "", 1},
    {"ResourceGather", "int64", "", 1},
    {"KeyedGather", "int64", "fill:real", 2},
    {"NoOp", ""},
    {"Identity StopGradient", "any"},
    {"If", "bool any*"},
    {"While", "any any*", "maximum_iterations:integer"},
    {"Assert", "bool value*", "summarize:integer"},
    {"Print", "value*", "summarize:integer first_n:integer to_stdout:flag"},

    // Shapes and parts.
    {"EnsureShape PlaceholderWithDefault Reshape", "value", "shape:shape"},
    {"BroadcastTo DynamicReshape Fill", "value int64", "shape:shape"},
    {"ExpandDims", "value", "axis:integer"},
    {"Squeeze", "value", "axis:integers"},
    {"MergeAxes", "value", "first:integer count:integer"},
    {"Size", "value", "axis:integer?"},
    {"ReverseV2 Transpose", "value", "axes:integers"},
    {"ConcatV2", "value value*", "axis:integer"},
    {"Split", "value", "axis:integer sizes:integers"},
    {"SplitLike", "value value value*", "axis:integer"},
    {"Slice", "value", "axis:integer first:integer count:integer"},
    {"SliceGrad", "number value", "axis:integer first:integer count:integer"},
    {"SliceBlock", "value int64 int64", "shape:shape"},
    {"Pad", "value int64 int64 value", "shape:shape"},
    {"StridedSlice", "value", "kinds:text begin:integers end:integers strides:integers"},
    {"StridedSliceGrad", "float value", "kinds:text begin:integers end:integers strides:integers"},
    {"GatherV2", "value int64", "batch_dims:integer axis:integer?"},
    {"GatherGrad", "float int64 value", "batch_dims:integer axis:integer?"},
    {"BooleanMask", "bool value", "axis:integer"},

    // Arithmetic.
    {"Cast", "value", "dtype:dtype"},
    {"AddN", "number number*"},
    {"ZeroFraction", "float32*"},
    {"BiasAddGrad", "number"},
    {"SumLike", "number value"},
    {"ReluGrad", "float float"},
    {"Polygamma", "float", "order:integer"},
    {"All Any Max Min Prod Sum", "value", "axis:integers keepdims:flag"},
    {"KeepDims", "value value", "axis:integers keepdims:flag"},
    {"ArgMax ArgMin LogSoftmax Softmax", "value", "axis:integer"},
    {"Cumprod Cumsum", "value", "axis:integer exclusive:flag reverse:flag"},
    {"TopKV2", "value", "k:integer"},
    {"SearchSorted", "value value", "right:flag"},
    {"CheckRange", "value", "lowest:real highest:real whole:flag before:text after:text"},
    {"MatMul", "value value", "transpose_a:flag transpose_b:flag"},
    {"BatchMatMul Einsum Tensordot", "value value value?", "a:text b:text result:text equation:text"},
    {"Conv2D", "value value", "steps:integers same:flag depthwise:flag?"},
    {"Conv2DBackpropFilter Conv2DBackpropInput", "float float float", "steps:integers same:flag depthwise:flag?"},
    {"AvgPool MaxPool", "value", "steps:integers same:flag ksize:shape"},
    {"AvgPoolGrad", "float float", "steps:integers same:flag ksize:shape"},

    // Random numbers.
    {"RandomStandardNormal RandomUniform RandomUniformInt TruncatedNormal", "int64",
     "shape:shape dtype:dtype offset:real scale:real seed:integer? graph_seed:integer?"},
    {"DropoutMask", "float number int64?", "shape:shape seed:integer? graph_seed:integer?"},
    {"RandomShuffle", "int64", "shape:shape seed:integer? graph_seed:integer?"},
    {"RandomCrop", "value int64", "shape:shape seed:integer? graph_seed:integer?"},
    {"StatelessRandomUniform", "int64 int64", "shape:shape dtype:dtype"},

    // Categorical ids.
    {"StringToHashBucket StringToHashBucketFast", "key", "buckets:integer"},
    {"LookupTableFindV2", "key", "vocabulary:vocabulary default_id:integer buckets:integer error:text subject:text?"},
    {"Bucketize", "float32", "boundaries:value"},
    {"BoundIds", "int64", "limit:integer default_id:integer"},
    {"SparseCross", "key int64 key*", "buckets:integer hash_key:integer"},
    {"DropMissing", "key"},
    {"AlignWeights", "int64 float32 int64 key?", "what:text"},
    {"PruneIds", "int64 int64 float32?", "positive_only:flag"},
    {"NormalizeRows", "float32 int64", "sqrtn:flag"},
    {"MultiHot", "int64 int64 float32", "depth:integer"},

    // Strings.
    {"AsString", "value", "format:text"},
    {"StringToNumber", "string", "dtype:dtype"},
    {"StringSplit StringSplitV2", "string", "separator:text skip_empty:flag maxsplit:integer"},
    {"StringJoin", "string string*", "separator:text"},
    {"JoinRows", "string int64", "separator:text"},
    {"StringLength", "string", "utf8:flag"},
    {"Substr", "string", "pos:integer len:integer utf8:flag"},
    {"SubstrEach", "string int64 int64", "utf8:flag"},
    {"StaticRegexFullMatch", "string", "pattern:text"},
    {"StaticRegexReplace", "string", "pattern:text rewrite:text global:flag"},

    // Encodings.
    {"DecodeCSV", "string value*", "field_delim:text use_quote_delim:flag na_value:text select_cols:integers"},
    {"DecodeRaw", "string", "out_type:dtype little_endian:flag fixed_length:integer?"},
    {"ParseExample", "string value*", "keys:value ragged:integers single:flag"},
    {"ParsePaddedFeature", "string", "key:text single:flag padding:value shape:shape"},
    {"ParseFeatureList", "string", "key:text single:flag padding:value shape:shape allow_missing:flag"},
    {"ParseRaggedFeatureList", "string", "key:text single:flag padding:value"},
    {"ParseTensor", "string", "out_type:dtype"},
    {"EncodeBase64", "string", "pad:flag"},
    {"DecodeImage", "string", "channels:integer ratio:integer fancy_upscaling:flag accurate_dct:flag"},
    {"EncodeJpeg", "uint8", "quality:integer progressive:flag optimize_size:flag chroma_downsampling:flag"},
});

// In the order of Attr.
constexpr std::array<std::string_view, std::variant_size_v<Attr>> kAttrKinds{
    "flag", "integer", "real", "text", "dtype", "shape", "integers", "value", "vocabulary"};

struct FormWord {
  std::string_view text;
  bool is_optional;
  bool repeats;
};

std::vector<FormWord> form_words(std::string_view text) {
  std::vector<FormWord> words;
  for (const auto piece : std::views::split(text, ' ')) {
    const std::string_view word(piece.begin(), piece.end());
    const size_t mark = word.find_first_of("?*");
    words.push_back({word.substr(0, mark), mark != std::string_view::npos, word.ends_with('*')});
  }
  return words;
}

bool is_of_sort(DType dtype, std::string_view sort) {
  if (sort == "any") return true;
  if (sort == "value") return dtype != DType::kVoid;
  if (sort == "number") return is_number(dtype);
  if (sort == "float") return is_floating(dtype);
  if (sort == "key") return dtype == DType::kString || dtype == DType::kInt64;
  return sort == format_as(dtype);
}

void check_stored_inputs(const Node& node, std::string_view form) {
  const std::vector<FormWord> words = form_words(form);
  auto word = words.begin();
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (word == words.end()) node.reject("it takes at most {} inputs, not {}.", words.size(), node.inputs.size());
    if (!is_of_sort(node.dtype(i), word->text)) node.reject("input {} cannot be {}.", i, node.dtype(i));
    if (!word->repeats) ++word;
  }
  if (word != words.end() && !word->is_optional) node.reject("it lacks input {}.", node.inputs.size());
}

void check_stored_attrs(const Node& node, std::string_view form) {
  std::map<std::string_view, std::string_view> kinds;
  for (const auto& [name, attr] : node.attrs) kinds[name] = kAttrKinds[attr.index()];
  for (const FormWord& word : form_words(form)) {
    const size_t colon = word.text.find(':');
    const std::string_view name = word.text.substr(0, colon), kind = word.text.substr(colon + 1);
    const auto found = kinds.extract(name);
    if (found ? found.mapped() != kind : !word.is_optional) node.reject("it lacks the {} attribute {}.", kind, name);
  }
  if (!kinds.empty()) fail<Unimplemented>("the attribute {} of {}", quote(kinds.begin()->first), node.op->name);
}

const OpForm& form_of(const OpDef& op) {
  static const auto forms = [] {
    std::map<std::string_view, const OpForm*> named;
    for (const OpForm& form : kOpForms) {
      for (const FormWord& name : form_words(form.ops)) named[name.text] = &form;
    }
    return named;
  }();
  const auto found = forms.find(op.name);
  if (found == forms.end()) throw std::logic_error("op_forms.cc lacks the op " + std::string(op.name));
  return *found->second;
}

}  // namespace

void check_form(const Node& node) {
  const OpForm& form = form_of(*node.op);
  check_stored_inputs(node, form.inputs);
  check_stored_attrs(node, form.attrs);
  if (node.resources.size() != form.variables) {
    node.reject("it takes {} variables, not {}.", form.variables, node.resources.size());
  }
}

}  // namespace reckon
