// The stages that mend what their input gives: ignore_errors and join_quoted_lines.
#include <algorithm>

#include "data/wrapping_cursor.h"
#include "reckon/data/transformations.h"

namespace reckon {
namespace {

class ForgivingCursor : public ForwardingCursor {
 public:
  ForgivingCursor(const Stage& input, const IgnoreErrorsOptions& options)
      : ForwardingCursor(input), options_(options) {}

  bool next(Record& out) override {
    Position stuck_at;
    for (int tries = 0;; ++tries) {
      try {
        return input_->next(out);
      } catch (const std::exception& error) {
        pass_.stop_if_cancelled();
        Position position;
        input_->save(position);
        if (position != stuck_at) tries = 0;
        if (tries == kMostTries || (options_.is_fatal && options_.is_fatal(error))) throw;
        stuck_at = std::move(position);
        if (options_.log_warning) warn("An element is left out: {}", error.what());
      }
    }
  }

 private:
  // A position that stays the same is no proof of being stuck: a shuffle's counts only the elements that it got.
  static constexpr int kMostTries = 10'000;

  const IgnoreErrorsOptions& options_;
};

class QuotedLinesCursor : public ForwardingCursor {
 public:
  QuotedLinesCursor(const Stage& input, std::nullptr_t) : ForwardingCursor(input) {}

  bool next(Record& out) override {
    if (!input_->next(out)) return false;
    if (!turns_quoting(text_of(out))) return true;
    std::string joined(text_of(out));
    for (bool is_open = true; is_open && input_->next(out); is_open = !turns_quoting(text_of(out))) {
      joined.append("\n").append(text_of(out));
    }
    Packer(out.fill_packed()).string(joined);
    return true;
  }

 private:
  std::string_view text_of(Record& line) const {
    return std::string_view(line.packed(types_)).substr(sizeof(uint32_t));
  }
  static bool turns_quoting(std::string_view line) { return std::ranges::count(line, '"') % 2 == 1; }
};

}  // namespace

Dataset ignore_errors(const Dataset& input, const IgnoreErrorsOptions& options) {
  return derive<ForgivingCursor>("ignore_errors", input.stage(), input.stage()->structure(), options);
}

Dataset join_quoted_lines(const Dataset& lines) {
  const Nest& structure = lines.stage()->structure();
  if (structure.kind() != Nest::Kind::kTensor || structure.tensor().dtype() != DType::kString ||
      structure.tensor().shape().rank() != 0) {
    fail("join_quoted_lines needs string scalars, not {}.", describe(structure));
  }
  return derive<QuotedLinesCursor>("quoted lines", lines.stage(), structure, nullptr);
}

}  // namespace reckon
