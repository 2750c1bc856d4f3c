// The stages whose function decides what follows: scan and take_while.
#include <algorithm>

#include "data/traced_function.h"
#include "data/wrapping_cursor.h"
#include "reckon/data/transformations.h"
#include "reckon/ops/array.h"

namespace reckon {
namespace {

// The function takes the state's tensors and then the element's, and gives the state's and then those to yield.
struct ScanSettings {
  Arguments initial;
  TracedFunction function;
};

class ScanCursor : public ReplayingCursor {
 public:
  ScanCursor(const Stage& input, const ScanSettings& settings)
      : ReplayingCursor(input), initial_(settings.initial), runner_(settings.function) {}

 private:
  void start() override {
    state_.clear();
    for (const Argument& argument : initial_) state_.push_back(argument.in(pass_));
  }

  bool produce(Record& out) override {
    if (!read(record_)) return false;
    Values feeds = state_, results;
    const Values& element = record_.values(types_);
    feeds.insert(feeds.end(), element.begin(), element.end());
    runner_.run(pass_, elements_read(), feeds, results);
    const auto middle = results.begin() + std::ssize(state_);
    state_.assign(results.begin(), middle);
    out.fill_values().assign(middle, results.end());
    return true;
  }

  const Arguments& initial_;
  FunctionRunner runner_;
  Record record_;
  Values state_;
};

class TakeWhileCursor : public Cursor {
 public:
  TakeWhileCursor(const Stage& input, const TracedFunction& predicate)
      : types_(input.types()), input_(input.open()), runner_(predicate) {}

  void rewind(const Pass& pass) override {
    pass_ = pass;
    read_ = 0;
    input_->rewind(pass.for_input());
  }

  bool next(Record& out) override {
    if (read_ == kEnded || !input_->next(out)) return false;
    runner_.run(pass_, read_++, out.values(types_), verdict_);
    if (!verdict_[0].number<bool>()) read_ = kEnded;
    return read_ != kEnded;
  }

  void save(Position& out) const override {
    out.insert(out.end(), {kMapTag, read_});
    input_->save(out);
  }

  void restore(PositionReader& position) override {
    position.expect(kMapTag);
    read_ = position.next();
    input_->restore(position);
  }

 private:
  static constexpr int64_t kEnded = -1;

  const Types& types_;
  std::unique_ptr<Cursor> input_;
  FunctionRunner runner_;
  Pass pass_;
  Values verdict_;
  int64_t read_ = 0;
};

// All that tracing needs of a stage.
struct ElementTypes : Stage {
  using Stage::Stage;
  [[nodiscard]] std::unique_ptr<Cursor> open() const override { return nullptr; }
};

Nest next_state(const Nest& given, const Nest& before) {
  Tensors tensors = conform(given, before, "For the next state, the function of scan");
  const Tensors earlier = before.flatten();
  for (size_t i = 0; i < tensors.size(); ++i) tensors[i] = ensure_shape(tensors[i], earlier[i].shape());
  return before.with_tensors(tensors);
}

}  // namespace

Dataset take_while(const Dataset& input, const ElementFn<Tensor>& predicate) {
  const TracedFunction function("take_while", *input.stage(), [&](const Nest& element) {
    const Tensor verdict = predicate(element);
    if (verdict.dtype() != DType::kBool || !verdict.shape().is_compatible_with({})) {
      fail("take_while needs a predicate that gives a bool scalar, not {} {}.", verdict.dtype(), verdict.shape());
    }
    return Nest(ensure_shape(verdict, {}));
  });
  return derive<TakeWhileCursor>("take_while", input.stage(), input.stage()->structure(), function,
                                 deferred_among(function.captured));
}

Dataset scan(const Dataset& input, const Nest& initial_state, const ElementFn<Nest>& fn) {
  const auto step = [&](const Nest& given) {
    const Nest results = fn(given);
    if (results.kind() != Nest::Kind::kTuple || results.items().size() != 2) {
      fail("The function of scan must give a tuple of the next state and an element, not {}.", describe(results));
    }
    return Nest::tuple({next_state(results.at(0), given.at(0)), results.at(1)});
  };
  const ElementTypes parameters(Nest::tuple({initial_state, input.stage()->structure()}));
  const ScanSettings settings{to_arguments(initial_state.flatten(), "The initial state of scan"),
                              {"scan", parameters, step}};
  Tensors deferred = deferred_among(settings.initial);
  std::ranges::copy(deferred_among(settings.function.captured), std::back_inserter(deferred));
  return derive<ScanCursor>("scan", input.stage(), settings.function.function.results.at(1), settings,
                            std::move(deferred));
}

}  // namespace reckon
