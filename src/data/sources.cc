// The sources that read no file and slice no table: range and from_generator.
#include "data/stage.h"
#include "reckon/graph/graph.h"

namespace reckon {
namespace {

int64_t bound_of(const Value& value) {
  if (value.size() != 1) fail("Dataset::range needs integer scalars, not {} {}.", value.dtype(), value.shape());
  return value.number<int64_t>();
}

// In unsigned numbers, in which the distance between any two ends fits.
uint64_t count_steps(int64_t start, int64_t stop, int64_t step) {
  if (step == 0) fail("Dataset::range: the step is 0; it must be above or below that.");
  if (step > 0 ? start >= stop : start <= stop) return 0;
  const uint64_t distance = static_cast<uint64_t>(stop) - start, stride = step;
  return step > 0 ? (distance - 1) / stride + 1 : (-distance - 1) / -stride + 1;
}

class CountingCursor : public Cursor {
 public:
  CountingCursor(const Stage&, const Arguments& bounds) : bounds_(bounds) {}

  void rewind(const Pass& pass) override {
    start_ = bound_of(bounds_[0].in(pass));
    step_ = bound_of(bounds_[2].in(pass));
    count_ = count_steps(start_, bound_of(bounds_[1].in(pass)), step_);
    given_ = 0;
  }

  bool next(Record& out) override {
    if (given_ >= count_) return false;
    Packer(out.fill_packed()).number<uint64_t>(start_ + given_++ * step_);
    return true;
  }

  void save(Position& out) const override {
    out.insert(out.end(), {kCountingTag, start_, step_, static_cast<int64_t>(count_), static_cast<int64_t>(given_)});
  }

  void restore(PositionReader& position) override {
    for (const int64_t expected : {int64_t{kCountingTag}, start_, step_, static_cast<int64_t>(count_)}) {
      position.expect(expected);
    }
    given_ = position.next();
  }

 private:
  const Arguments& bounds_;
  int64_t start_ = 0;
  int64_t step_ = 1;
  uint64_t count_ = 0;
  uint64_t given_ = 0;
};

class GeneratorCursor : public Cursor {
 public:
  GeneratorCursor(const Stage& stage, const std::function<Generator()>& make) : stage_(stage), make_(make) {}

  void rewind(const Pass& pass) override {
    pass_ = pass;
    generator_ = nullptr;
    given_ = 0;
    has_ended_ = false;
  }

  bool next(Record& out) override {
    pass_.stop_if_cancelled();
    const std::optional<Nest> element = generate();
    if (!element) return false;
    Values& values = out.fill_values();
    values.clear();
    for (const Tensor& tensor : conform(*element, stage_.structure(), "The generator")) {
      values.push_back(value_of(tensor));
    }
    return true;
  }

  void save(Position& out) const override { out.insert(out.end(), {kGeneratorTag, given_, has_ended_ ? 1 : 0}); }

  void restore(PositionReader& position) override {
    position.expect(kGeneratorTag);
    const int64_t given = position.next();
    has_ended_ = position.next() != 0;
    if (has_ended_ || given == 0) return;
    notice("A generator cannot seek, so its first {} elements are made again and passed over.", given);
    while (given_ < given) {
      if (!generate()) throw InputChanged();
    }
  }

 private:
  std::optional<Nest> generate() {
    if (has_ended_) return std::nullopt;
    const EagerScope eager;
    if (!generator_) generator_ = make_();
    if (!generator_) fail("from_generator: the function that makes a generator gave an empty one.");
    std::optional<Nest> element = generator_();
    has_ended_ = !element;
    if (has_ended_) generator_ = nullptr;
    given_ += has_ended_ ? 0 : 1;
    return element;
  }

  const Stage& stage_;
  const std::function<Generator()>& make_;
  Pass pass_;
  Generator generator_;
  int64_t given_ = 0;
  bool has_ended_ = false;
};

}  // namespace

Dataset Dataset::range(const Tensor& stop) { return range(0, stop); }

Dataset Dataset::range(const Tensor& start, const Tensor& stop, const Tensor& step) {
  const Arguments bounds = to_arguments({start, stop, step}, "A bound of Dataset::range");
  for (const Argument& bound : bounds) {
    const auto [dtype, shape] = bound.tensor().type();
    if (!is_integer(dtype) || shape.rank() > 0) fail("Dataset::range needs integer scalars, not {} {}.", dtype, shape);
  }
  if (!bounds[2].is_deferred()) count_steps(0, 0, bound_of(bounds[2].in({})));
  return make_dataset<CountingCursor>("range", tensor_spec({}, DType::kInt64), bounds, deferred_among(bounds));
}

Dataset Dataset::from_generator(std::function<Generator()> make_generator, const Nest& output_signature) {
  if (!make_generator) fail("from_generator needs a function that makes a generator.");
  return make_dataset<GeneratorCursor>("from_generator", output_signature, std::move(make_generator));
}

}  // namespace reckon
