// interleave, and flat_map as its case of one dataset at a time.
#include <algorithm>

#include "data/late.h"
#include "data/traced_function.h"
#include "reckon/graph/graph.h"

namespace reckon {
namespace {

struct InterleaveSettings {
  InterleaveOptions options;
  // Either one traced dataset, with the function that gives its deferred arguments,
  StagePtr traced;
  std::optional<TracedFunction> arguments;
  // or a function to call for each element, and what its datasets must give.
  std::optional<ElementFn<Dataset>> make;
  Nest signature;

  [[nodiscard]] StagePtr finish(const Dataset& inner) const {
    return (options.num_parallel_calls == 1 ? inner : inner.prefetch(kAutotune)).stage();
  }
};

class InterleaveCursor : public Cursor {
 public:
  InterleaveCursor(const Stage& input, const InterleaveSettings& settings)
      : input_stage_(input), settings_(settings), options_(settings.options), input_(input.open()) {
    if (settings.arguments) runner_.emplace(*settings.arguments);
  }
  static int64_t batch_size(const InterleaveSettings&) { return Shape::kUnknown; }

  void rewind(const Pass& pass) override {
    pass_ = pass;
    input_->rewind(pass.for_input());
    for (Seat& seat : seats_) seat.is_taken = false;
    read_ = turn_ = given_in_turn_ = 0;
    has_input_ = true;
  }

  // As in TF, a dataset that ends passes the turn on, and its seat is taken when the turn comes back.
  bool next(Record& out) override {
    while (has_input_ || std::ranges::any_of(seats_, &Seat::is_taken)) {
      Seat& seat = seat_at(turn_);
      if (!seat.is_taken && has_input_) has_input_ = take(seat, read_++);
      seat.is_taken = seat.is_taken && seat.cursor->next(out);
      if (seat.is_taken) {
        if (settings_.make) expect_declared_shapes(out.values(seat.stage->types()));
        if (++given_in_turn_ == options_.block_length) pass_turn();
        return true;
      }
      pass_turn();
      pass_.stop_if_cancelled();
    }
    return false;
  }

  void save(Position& out) const override {
    out.insert(out.end(), {kInterleaveTag, options_.cycle_length, options_.block_length, read_, turn_, given_in_turn_,
                           has_input_ ? 1 : 0, std::ranges::count_if(seats_, &Seat::is_taken)});
    for (int64_t i = 0; i < std::ssize(seats_); ++i) {
      const Seat& seat = seats_[i];
      if (!seat.is_taken) continue;
      out.insert(out.end(), {i, seat.index});
      out.insert(out.end(), seat.input_before.begin(), seat.input_before.end());
      save_nested(*seat.cursor, out);
    }
    input_->save(out);
  }

  // The element behind each open dataset is read again.
  void restore(PositionReader& position) override {
    for (const int64_t expected : {int64_t{kInterleaveTag}, options_.cycle_length, options_.block_length}) {
      position.expect(expected);
    }
    read_ = position.next();
    turn_ = position.next_below(options_.cycle_length);
    given_in_turn_ = position.next_below(options_.block_length);
    has_input_ = position.next() != 0;
    for (int64_t taken = position.next(); taken > 0; --taken) {
      Seat& seat = seat_at(position.next_below(options_.cycle_length));
      const int64_t index = position.next();
      position.restore_nested(*input_);
      if (!take(seat, index)) throw InputChanged();
      position.restore_nested(*seat.cursor);
      input_->rewind(pass_.for_input());
    }
    input_->restore(position);
  }

 private:
  struct Seat {
    StagePtr stage;
    std::unique_ptr<Cursor> cursor;
    bool is_taken = false;
    int64_t index = 0;  // Of the element that the dataset was made from.
    Position input_before;
  };

  Seat& seat_at(int64_t place) {
    if (place >= std::ssize(seats_)) seats_.resize(place + 1);
    return seats_[place];
  }

  // Without more input, the seats that were never used are passed over at once.
  void pass_turn() {
    given_in_turn_ = 0;
    if (++turn_ >= (has_input_ ? options_.cycle_length : std::ssize(seats_))) turn_ = 0;
  }

  // Opens the dataset of the next element, if there is one.
  bool take(Seat& seat, int64_t index) {
    seat.index = index;
    seat.input_before.clear();
    save_nested(*input_, seat.input_before);
    if (!input_->next(record_)) return false;
    const Values& element = record_.values(input_stage_.types());

    Pass pass = pass_.for_input(index + 1);
    if (runner_) pass.bindings = bind(element, index);
    if (StagePtr stage = runner_ ? settings_.traced : make(element); stage != seat.stage) {
      seat.cursor = stage->open();
      seat.stage = std::move(stage);
    }
    seat.cursor->rewind(pass);
    return seat.is_taken = true;
  }

  std::shared_ptr<const Bindings> bind(const Values& element, int64_t index) {
    Values values;
    runner_->run(pass_, index, element, values);
    return bind_deferred(*settings_.traced, values);
  }

  [[nodiscard]] StagePtr make(const Values& element) const {
    const EagerScope eager;
    const Dataset inner = (*settings_.make)(input_stage_.structure().with_tensors(to_tensors(element)));
    expect_fit(inner.stage()->structure(), settings_.signature, kSource);
    return settings_.finish(inner);
  }

  // The signature may promise a size that the dataset's own type leaves open.
  void expect_declared_shapes(const Values& values) const {
    const auto fits = [](const Value& value, const Tensor& spec) {
      return value.shape().is_compatible_with(spec.shape());
    };
    if (std::ranges::equal(values, declared_, fits)) return;
    expect_fit(settings_.signature.with_tensors(to_tensors(values)), settings_.signature, kSource);
  }

  static constexpr std::string_view kSource = "A dataset of host_flat_map or host_interleave";

  const Stage& input_stage_;
  const InterleaveSettings& settings_;
  const InterleaveOptions& options_;
  const Tensors declared_ = settings_.signature.flatten();
  std::unique_ptr<Cursor> input_;
  std::optional<FunctionRunner> runner_;
  Pass pass_;
  Record record_;
  std::vector<Seat> seats_;
  int64_t read_ = 0;
  int64_t turn_ = 0;
  int64_t given_in_turn_ = 0;
  bool has_input_ = true;
};

InterleaveOptions checked(InterleaveOptions options) {
  expect_count_or_autotune("interleave: cycle_length", options.cycle_length);
  expect_count_or_autotune("interleave: num_parallel_calls", options.num_parallel_calls);
  if (options.block_length < 1) fail("interleave: block_length is {}; it must be at least 1.", options.block_length);
  if (options.cycle_length == kAutotune) options.cycle_length = InterleaveOptions().cycle_length;
  return options;
}

Dataset traced_interleave(std::string_view name, const StagePtr& input, const ElementFn<Dataset>& fn,
                          const InterleaveOptions& options) {
  InterleaveSettings settings{.options = checked(options)};
  settings.arguments.emplace(name, *input, [&](const Nest& element) {
    const Argument::Deferral deferral;
    settings.traced = settings.finish(fn(element));
    const Tensors& deferred = settings.traced->deferred();
    return Nest::tuple({deferred.begin(), deferred.end()});
  });
  return derive<InterleaveCursor>(name, input, settings.traced->structure(), settings,
                                  deferred_among(settings.arguments->captured));
}

}  // namespace

Dataset Dataset::interleave(const ElementFn<Dataset>& fn, const InterleaveOptions& options) const {
  return traced_interleave("interleave", stage_, fn, options);
}

Dataset Dataset::flat_map(const ElementFn<Dataset>& fn) const {
  return traced_interleave("flat_map", stage_, fn, {.cycle_length = 1});
}

Dataset Dataset::host_interleave(const ElementFn<Dataset>& fn, const Nest& output_signature,
                                 const InterleaveOptions& options) const {
  return derive<InterleaveCursor>(
      options.cycle_length == 1 ? "flat_map" : "interleave", stage_, output_signature,
      InterleaveSettings{.options = checked(options), .make = fn, .signature = output_signature});
}

Dataset Dataset::host_flat_map(const ElementFn<Dataset>& fn, const Nest& output_signature) const {
  return host_interleave(fn, output_signature, {.cycle_length = 1});
}

}  // namespace reckon
