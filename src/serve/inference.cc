#include "serve/inference.h"

#include <algorithm>

#include "base/messages.h"
#include "serve/inputs.h"
#include "serve/outputs.h"
#include "serve/running.h"

namespace reckon::serve {
namespace {

using enum Json::Kind;

// Empty if the request names none.
std::string_view signature_name(const Json& request) {
  if (!request.is(kObject)) fail("The body must be a JSON object, not {}.", request.describe());
  const Json* name = request.find("signature_name");
  if (name && !name->is(kString)) fail(R"("signature_name" must be a string, not {}.)", name->describe());
  return name ? name->text() : "";
}

// For a request that fits no signature: an error about features helps more than one about serialized Examples.
const NamedSignature& raw_or_usual(const LoadedExport& model) {
  const auto raw = model.signatures().find("raw:predict");
  return raw == model.signatures().end() ? model.signature_for({}) : *raw;
}

// For values without names, which may be serialized Examples or a model's only feature.
const NamedSignature& signature_for_bare(const LoadedExport& model, const Json& sample) {
  const Json* leaf = &sample;
  while (leaf->is(kList) && leaf->size() > 0) leaf = &*leaf->items().begin();
  const auto fits = [&](const NamedSignature& signature) {
    const auto& inputs = signature.second.inputs;
    return inputs.size() == 1 &&
           (inputs.begin()->second.dtype == DType::kString) == (leaf->is(kString) || leaf->is_base64());
  };
  const NamedSignature& usual = model.signature_for({});
  if (fits(usual)) return usual;
  const auto other = std::ranges::find_if(model.signatures(), [&](const NamedSignature& signature) {
    return signature.second.method_name == kPredictMethod && fits(signature);
  });
  return other == model.signatures().end() ? raw_or_usual(model) : *other;
}

// `sample` is the first instance, or the columns.
const NamedSignature& signature_for_predict(const LoadedExport& model, std::string_view key, const Json& sample) {
  constexpr size_t kMostNames = 10'000;
  if (!key.empty()) return model.signature(key);
  if (!sample.has_fields()) return signature_for_bare(model, sample);
  const auto is_input = [&](const std::string& name) {
    return std::ranges::any_of(model.signatures(),
                               [&](const NamedSignature& s) { return s.second.inputs.contains(name); });
  };
  std::vector<std::string> names;
  for (const Json& member : sample.members()) {
    const std::string name(member.key());
    if (is_input(name) || !is_input(name + std::string(kValuesSuffix))) {
      names.push_back(name);
    } else {
      for (const std::string_view suffix : {kValuesSuffix, kSplitsSuffix}) names.push_back(name + std::string(suffix));
    }
    if (names.size() >= kMostNames) break;
  }
  std::ranges::sort(names);
  return std::ranges::any_of(names, is_input) ? model.signature_for(names) : raw_or_usual(model);
}

const NamedSignature& signature_for_examples(const LoadedExport& model, std::string_view key, std::string_view method) {
  if (key.empty() && model.signatures().contains(kDefaultSignatureKey)) key = kDefaultSignatureKey;
  if (!key.empty() && model.signature(key).second.method_name == method) return model.signature(key);
  std::vector<std::string> fitting;
  for (const auto& [name, signature] : model.signatures()) {
    if (signature.method_name == method) fitting.push_back(name);
  }
  if (fitting.empty()) fail("This model has no signature whose method is {}. Use :predict.", method);
  fail(R"(The method of the signature {} is not {}. Set "signature_name" to one whose method is: {}.)",
       quote(key.empty() ? kDefaultSignatureKey : key), method, list_names(fitting));
}

struct ExampleResults {
  const SignatureDef& signature;
  Values outputs;
  int64_t rows;
};

ExampleResults run_examples(const ServedVersion& version, std::string body, std::string_view method) {
  const LoadedExport& model = version.model;
  const JsonDocument document(std::move(body));
  const Json& request = document.root();
  const NamedSignature& signature = signature_for_examples(model, signature_name(request), method);
  const Json* examples = request.find("examples");
  if (!examples) fail(R"(Missing 'examples' key. Send {{"examples": [{{"FEATURE": VALUE, ...}}, ...]}}.)");
  const std::vector<const Json*> rows = rows_of(*examples);
  const auto read = [&](Rows part) { return Values{read_examples(version, signature, part, request.find("context"))}; };
  return {signature.second, run_rows(model, signature, rows, "example", read), std::ssize(rows)};
}

}  // namespace

std::string predict(const ServedVersion& version, std::string body) {
  const LoadedExport& model = version.model;
  const JsonDocument document(std::move(body));
  const Json& request = document.root();
  const std::string_view key = signature_name(request);
  const Json *instances = request.find("instances"), *columns = request.find("inputs");
  if (instances && columns) fail(R"(The request has both "instances" and "inputs". Send one of them.)");
  if (columns) {
    const NamedSignature& signature = signature_for_predict(model, key, *columns);
    return write_columns(signature.second, run_columns(model, signature, read_columns(version, signature, *columns)));
  }
  if (!instances) fail(R"(Missing 'inputs' or 'instances' key. Send {{"instances": [{{"INPUT": VALUE, ...}}, ...]}}.)");
  const std::vector<const Json*> rows = rows_of(*instances);
  const NamedSignature& signature = signature_for_predict(model, key, *rows[0]);
  const auto read = [&](Rows part) { return read_instances(version, signature, part); };
  return write_predictions(signature.second, run_rows(model, signature, rows, "instance", read));
}

std::string classify(const ServedVersion& version, std::string body) {
  const ExampleResults results = run_examples(version, std::move(body), kClassifyMethod);
  return write_classifications(results.signature, results.outputs, results.rows);
}

std::string regress(const ServedVersion& version, std::string body) {
  const ExampleResults results = run_examples(version, std::move(body), kRegressMethod);
  return write_regressions(results.outputs, results.rows);
}

}  // namespace reckon::serve
