#include "reckon/saved_model/predictor.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "saved_model/folder.h"
#include "saved_model/loaded_export.h"
#include "saved_model/signatures.h"

namespace reckon {
namespace {

template <class To, class From>
bool can_hold(From number) {
  if constexpr (std::is_floating_point_v<To>) {
    return !std::isfinite(number) || std::abs(static_cast<double>(number)) <= std::numeric_limits<To>::max();
  } else {
    const auto exact = static_cast<long double>(number);
    return exact >= std::numeric_limits<To>::lowest() && exact <= std::numeric_limits<To>::max() &&
           exact == std::trunc(exact);
  }
}

// What cannot be converted at all is left for the signature's check to refuse.
Value converted(const std::string& name, const Value& given, DType dtype) {
  if (given.dtype() == dtype || !is_number(given.dtype()) || !is_number(dtype)) return given;
  Value result(dtype, given.shape());
  visit_type(given.dtype(), [&]<class From>(From) {
    visit_type(dtype, [&]<class To>(To) {
      std::ranges::transform(given.data<From>(), result.mutable_data<To>().begin(), [&](From number) {
        if (!can_hold<To>(number)) fail("The input {} is {}, which cannot hold {}.", quote(name), dtype, number);
        return static_cast<To>(number);
      });
    });
  });
  return result;
}

void expect_names(const std::string& key, const SignatureDef& signature, const NamedTensors& given) {
  for (const auto& [name, tensor] : given) {
    if (signature.inputs.contains(name)) continue;
    fail("The signature {} has no input {}. {}", quote(key), quote(name), suggest(name, keys_of(signature.inputs)));
  }
  for (const auto& [name, info] : signature.inputs) {
    if (given.contains(name)) continue;
    fail("The signature {} also needs the input {}, which is {} {}.", quote(key), quote(name), info.dtype, info.shape);
  }
}

}  // namespace

Predictor::Predictor(const std::string& export_dir)
    : loaded_(std::make_shared<LoadedExport>(find_export(export_dir))) {}

Nest Predictor::predict(const Nest& inputs, std::string_view signature_key) const {
  NamedTensors given = name_tensors(inputs, "input");
  const auto& [key, signature] =
      signature_key.empty() ? loaded_->signature_for(keys_of(given)) : loaded_->signature(signature_key);
  if (inputs.kind() == Nest::Kind::kTensor && signature.inputs.size() == 1) {
    given = {{signature.inputs.begin()->first, inputs}};
  }
  const auto have_one_name = [](const auto& a, const auto& b) { return a.first == b.first; };
  if (!std::ranges::equal(given, signature.inputs, have_one_name)) expect_names(key, signature, given);

  Values values, results;
  values.reserve(given.size());
  for (auto input = signature.inputs.begin(); const auto& [name, tensor] : given) {
    values.push_back(converted(name, value_of(tensor), (input++)->second.dtype));
  }
  loaded_->run(key, values, results);

  const NodePtr constants = make_constant(std::move(results));
  Nest outputs;
  for (int i = 0; const auto& [name, info] : signature.outputs) outputs.set(name, Tensor(constants, i++));
  return outputs;
}

const SignatureDefs& Predictor::signatures() const { return loaded_->signatures(); }

const std::string& Predictor::export_dir() const { return loaded_->folder(); }

}  // namespace reckon
