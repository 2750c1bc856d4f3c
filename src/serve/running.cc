#include "serve/running.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "base/messages.h"

namespace reckon::serve {
namespace {

// The ops speak to the model's author, and advise changes to the model. A client can change only its request.
constexpr auto kWordsForClients = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ParseExample: ", ""},
    {"its spec says", "the model takes"},
    {" Change the spec's dtype.", ""},
    {" Change that, or use a VarLenFeature.", ""},
    {"which has no default_value. There are none.", "which the model needs."},
    {"which has no default_value", "which the model needs"},
    {" Raise num_buckets, or set default_value.", ""},
});

std::string reworded(std::string message, std::string_view old, std::string_view words) {
  if (const size_t at = message.find(old); at != std::string::npos) message.replace(at, old.size(), words);
  return message;
}

// Nothing if the model takes the inputs.
std::optional<std::string> try_run(const LoadedExport& model, const NamedSignature& signature, const Values& inputs,
                                   Values& outputs) {
  try {
    model.run(signature.first, inputs, outputs);
    return std::nullopt;
  } catch (const InvalidArgument& error) {
    std::string reason = error.what();
    for (const auto& [old, words] : kWordsForClients) reason = reworded(std::move(reason), old, words);
    return reason;
  }
}

}  // namespace

Values run_columns(const LoadedExport& model, const NamedSignature& signature, const Values& inputs) {
  Values outputs;
  if (const std::optional<std::string> reason = try_run(model, signature, inputs, outputs)) fail("{}", *reason);
  return outputs;
}

// The model knows nothing of rows, so this looks by halving for one that it refuses alone. The reason for the whole
// batch may be about another.
Values run_rows(const LoadedExport& model, const NamedSignature& signature, Rows rows, std::string_view unit,
                FunctionRef<Values(Rows)> read) {
  Values outputs;
  const auto refusal_of = [&](Rows part) { return try_run(model, signature, read(part), outputs); };
  const std::optional<std::string> of_batch = refusal_of(rows);
  if (!of_batch) return outputs;

  const auto has_fixed_batch = [](const auto& input) { return input.second.shape[0] != Shape::kUnknown; };
  if (std::ranges::any_of(signature.second.inputs, has_fixed_batch)) fail("{}", *of_batch);
  Rows part = rows;
  while (part.size() > 1) {
    const size_t half = part.size() / 2;
    part = refusal_of(part.first(half)) ? part.first(half) : part.subspan(half);
  }
  const std::optional<std::string> of_row = refusal_of(part);
  if (!of_row) fail("{}", *of_batch);
  fail("The model refuses {} {}: {}", unit, part.data() - rows.data(),
       reworded(*of_row, "example 0 of the batch", "the example"));
}

}  // namespace reckon::serve
