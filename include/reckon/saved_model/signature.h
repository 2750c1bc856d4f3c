#pragma once

#include <map>
#include <string>

#include "reckon/tensor/dtype.h"
#include "reckon/tensor/shape.h"

namespace reckon {

/// The signature that a request gets if it names none.
inline constexpr const char* kDefaultSignatureKey = "serving_default";

inline constexpr const char* kClassifyMethod = "tensorflow/serving/classify";
inline constexpr const char* kRegressMethod = "tensorflow/serving/regress";
inline constexpr const char* kPredictMethod = "tensorflow/serving/predict";

struct TensorInfo {
  std::string name;  ///< In the graph that TensorFlow loads, such as "input_example_tensor:0".
  DType dtype = DType::kVoid;
  Shape shape;
};

/// One way to call an export.
struct SignatureDef {
  std::string method_name;
  std::map<std::string, TensorInfo> inputs;
  std::map<std::string, TensorInfo> outputs;
};

using SignatureDefs = std::map<std::string, SignatureDef>;

}  // namespace reckon
