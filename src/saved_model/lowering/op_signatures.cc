#include "saved_model/lowering/op_signatures.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "base/messages.h"

namespace reckon::tf {
namespace {

// "Ops = inputs -> results;". A type is a dtype or the attribute that holds one; T*N is N of T, and [T] is a list of
// the types in T. Lists that we always leave empty are left out. Keep to TF's core ops, for TF Serving's sake.
constexpr std::string_view kSignatures = R"(
  Abs Ceil Cos Erf Exp Expm1 Floor Log Log1p Neg Rint Rsqrt Sigmoid Sign Sin Sqrt Square Tanh = T -> y:T;
  Acos Acosh Asin Asinh Atan Atanh Cosh Digamma Erfc Erfinv Lgamma Sinh Tan = T -> y:T;
  Atan2 BitwiseAnd BitwiseOr BitwiseXor LeftShift Polygamma RightShift = T T -> z:T;
  AddV2 DivNoNan FloorDiv FloorMod Maximum Minimum Mul Pow RealDiv Sub = T T -> z:T;
  Equal GreaterEqual Less LessEqual NotEqual = T T -> z:bool;
  LogicalAnd LogicalOr = bool bool -> z:bool;
  LogicalNot = bool -> y:bool;
  IsNan = T -> y:bool;
  Cast = SrcT -> y:DstT;
  SelectV2 = bool T T -> output:T;
  AddN = T*N -> sum:T;
  Max Min Prod Sum = T Tidx -> output:T;
  All Any = bool Tidx -> output:bool;
  Cumprod Cumsum = T Tidx -> out:T;
  ArgMax ArgMin = T Tidx -> output:int64;
  TopKV2 = T int32 -> values:T indices:int32;
  UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum
      = T Tindices Tnumsegments -> output:T;
  MatMul = T T -> product:T;
  MatrixDeterminant MatrixInverse = T -> output:T;
  Einsum = T*N -> output:T;

  Const Placeholder = -> output:dtype;
  PlaceholderWithDefault = dtype -> output:dtype;
  EnsureShape Identity Squeeze StopGradient = T -> output:T;
  Shape Size = T -> output:out_type;
  Rank = T -> output:int32;
  Reshape = T Tshape -> output:T;
  ExpandDims = T Tdim -> output:T;
  BroadcastTo ReverseV2 = T Tidx -> output:T;
  BroadcastArgs = T T -> r0:T;
  BroadcastGradientArgs = T T -> r0:T r1:T;
  Tile = T Tmultiples -> output:T;
  Fill = index_type T -> output:T;
  Range = Tidx Tidx Tidx -> output:Tidx;
  Transpose = T Tperm -> y:T;
  ConcatV2 = T*N Tidx -> output:T;
  Pack = T*N -> output:T;
  Split = int32 T -> output:T*num_split;
  SplitV = T Tlen int32 -> output:T*num_split;
  Slice = T Index Index -> output:T;
  StridedSlice = T Index Index Index -> output:T;
  StridedSliceGrad = Index Index Index Index T -> output:T;
  PadV2 = T Tpaddings T -> output:T;
  GatherV2 = Tparams Tindices Taxis -> output:Tparams;
  ScatterNd = Tindices T Tindices -> output:T;
  Where = T -> index:int64;
  Unique = T -> y:T idx:out_idx;
  LowerBound UpperBound = T T -> output:out_type;

  Elu Relu Softplus = T -> activations:T;
  ReluGrad = T T -> backprops:T;
  Softmax = T -> softmax:T;
  LogSoftmax = T -> logsoftmax:T;
  SparseSoftmaxCrossEntropyWithLogits = T Tlabels -> loss:T backprop:T;
  BiasAdd Conv2D = T T -> output:T;
  Conv2DBackpropInput = int32 T T -> output:T;
  Conv2DBackpropFilter = T int32 T -> output:T;
  AvgPool MaxPool = T -> output:T;
  AvgPoolGrad = int32 T -> output:T;
  MaxPoolWithArgmax = T -> output:T argmax:int64;

  RandomStandardNormal RandomUniform TruncatedNormal = T -> output:dtype;
  RandomUniformInt = T Tout Tout -> output:Tout;
  RandomShuffle = T -> output:T;
  StatelessRandomUniform = T Tseed -> output:dtype;

  AsString = T -> output:string;
  StringToNumber DecodeRaw = string -> output:out_type;
  DecodePaddedRaw = string int32 -> output:out_type;
  StaticRegexReplace StringLower StringStrip StringUpper = string -> output:string;
  StaticRegexFullMatch = string -> output:bool;
  StringLength = string -> output:int32;
  StringJoin = string*N -> output:string;
  StringSplit StringSplitV2 = string string -> indices:int64 values:string shape:int64;
  Substr = string T T -> output:string;
  UnsortedSegmentJoin = string Tindices Tnumsegments -> output:string;
  DecodeBase64 EncodeBase64 = string -> output:string;
  SerializeTensor = T -> serialized:string;
  ParseTensor = string -> output:out_type;
  DecodeJpeg = string -> image:uint8;
  EncodeJpeg = uint8 -> contents:string;
  EncodePng = T -> contents:string;
  DecodeCSV = string [OUT_TYPE] -> output:[OUT_TYPE];
  ParseExampleV2 = string string string string string [Tdense]
      -> dense_values:[Tdense] ragged_values:[ragged_value_types] ragged_row_splits:[ragged_split_types];
  ParseSequenceExampleV2 = string string string string string string string string bool
      -> feature_list_dense_values:[feature_list_dense_types] feature_list_dense_lengths:int64*Nfeature_list_dense
      feature_list_ragged_values:[feature_list_ragged_value_types]
      feature_list_ragged_outer_splits:[feature_list_ragged_split_types]
      feature_list_ragged_inner_splits:[feature_list_ragged_split_types];

  StringToHashBucket StringToHashBucketFast = string -> output:int64;
  Bucketize = T -> output:int32;
  RaggedCross = [ragged_values_types] [ragged_splits_types]
      -> output_values:out_values_type output_row_splits:out_row_splits_type;
  HashTableV2 = -> table_handle:resource;
  LookupTableImportV2 = resource Tin Tout ->;
  InitializeTableFromTextFileV2 = resource string ->;
  LookupTableFindV2 = resource Tin Tout -> values:Tout;

  VarHandleOp = -> resource:resource;
  ReadVariableOp = resource -> value:dtype;
  ResourceGather = resource Tindices -> output:dtype;
  AssignVariableOp = resource dtype ->;
  SaveV2 = string string string [dtypes] ->;
  RestoreV2 = string string string -> tensors:[dtypes];

  NoOp = ->;
  Assert = bool [T] ->;
  Print = T [U] -> output:T;
  If = Tcond [Tin] -> output:[Tout];
  While = [T] -> output:[T];
)";

// Removes the text up to the first of these characters, and that character, and returns the former.
std::string_view take_until(std::string_view& text, std::string_view ends) {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

Port parse_port(std::string_view word) {
  Port port;
  if (word.find(':') != std::string_view::npos) port.name = take_until(word, ":");
  port.is_mixed = word.starts_with('[');
  word.remove_prefix(port.is_mixed ? 1 : 0);
  port.type = take_until(word, "*]");
  port.count = word;
  if (port.type == "resource") port.fixed = kResource;
  for (const DType dtype : {DType::kBool, DType::kUInt8, DType::kInt32, DType::kInt64, DType::kString}) {
    if (port.type == format_as(dtype)) port.fixed = dtype;
  }
  return port;
}

std::map<std::string_view, OpSignature> parse_signatures(std::string_view text) {
  std::map<std::string_view, OpSignature> signatures;
  while (!text.empty()) {
    std::string_view ports = take_until(text, ";"), ops = take_until(ports, "=");
    OpSignature signature;
    for (std::vector<Port>* side = &signature.inputs; !ports.empty();) {
      const std::string_view word = take_until(ports, " \n");
      if (word == "->") {
        side = &signature.results;
      } else if (!word.empty()) {
        side->push_back(parse_port(word));
      }
    }
    while (!ops.empty()) {
      if (const std::string_view name = take_until(ops, " \n"); !name.empty()) signatures[name] = signature;
    }
  }
  return signatures;
}

}  // namespace

const OpSignature& signature_of(std::string_view op, size_t inputs) {
  static const auto signatures = parse_signatures(kSignatures);
  const auto found = signatures.find(op);
  if (found == signatures.end() || found->second.inputs.size() != inputs) {
    fail<std::logic_error>("No TensorFlow op {} of {} inputs is listed", op, inputs);
  }
  return found->second;
}

}  // namespace reckon::tf
