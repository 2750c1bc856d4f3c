// The stages that run a traced function on each element: map and filter.
#include "data/stage.h"
#include "graph/function.h"
#include "graph/traversal.h"
#include "runtime/passes/passes.h"
#include "runtime/plan.h"

namespace reckon {
namespace {

struct MapSettings {
  Function function;
  Values captured;
  bool is_filter;
};

class MapCursor : public Cursor {
 public:
  MapCursor(const Stage& input, const MapSettings& settings)
      : types_(input.types()),
        settings_(settings),
        input_(input.open()),
        plan_(compile(settings.function), no_resources_) {}

  void rewind(const Pass& pass) override {
    random_ = RandomStream(pass.seed).fork(pass.epoch);
    read_ = 0;
    input_->rewind(pass.for_input());
  }

  bool next(Record& out) override {
    if (!settings_.is_filter) return apply(record_, out.fill_values());
    while (apply(out, verdict_)) {
      if (verdict_[0].size() != 1) {
        fail("filter needs one bool for each element, and got shape {}.", verdict_[0].shape());
      }
      if (verdict_[0].number<bool>()) return true;
    }
    return false;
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
  static Program compile(const Function& function) {
    Tensors feeds = function.parameters;
    feeds.insert(feeds.end(), function.captures.begin(), function.captures.end());
    Program program(function.results.flatten(), feeds);
    optimize(program, Passes());
    return program;
  }

  bool apply(Record& element, Values& results) {
    if (!input_->next(element)) return false;
    feeds_ = element.values(types_);
    feeds_.insert(feeds_.end(), settings_.captured.begin(), settings_.captured.end());
    plan_.run(feeds_, results, random_.bits(read_++));
    feeds_.clear();
    return true;
  }

  const Types& types_;
  const MapSettings& settings_;
  std::unique_ptr<Cursor> input_;
  ResourceStore no_resources_{0};
  Plan plan_;
  RandomStream random_{0};
  int64_t read_ = 0;
  Record record_;
  Values feeds_;
  Values verdict_;
};

MapSettings trace(const Stage& input, const std::function<Nest(const Nest&)>& fn, bool is_filter) {
  const auto body = [&](const Tensors& parameters) { return fn(input.structure().with_tensors(parameters)); };
  MapSettings settings{.function = Function::trace(input.types(), body), .is_filter = is_filter};
  for (const Tensor& capture : settings.function.captures) {
    settings.captured.push_back(evaluate_constant(capture, "A tensor that a dataset's function takes from outside"));
  }
  for (const NodePtr& node : ancestors(settings.function.results.flatten())) {
    if (node->resources.empty()) continue;
    fail("A dataset's function runs ahead of the step, so it cannot use {}. Use that in the model function.",
         quote(node->resources[0]->name()));
  }
  return settings;
}

}  // namespace

Dataset Dataset::map(const std::function<Nest(const Nest&)>& fn) const {
  MapSettings settings = trace(*stage_, fn, /*is_filter=*/false);
  Nest structure = settings.function.results;
  return derive<MapCursor>(stage_, std::move(structure), std::move(settings));
}

Dataset Dataset::filter(const std::function<Tensor(const Nest&)>& predicate) const {
  MapSettings settings = trace(*stage_, predicate, /*is_filter=*/true);
  const Tensor& verdict = settings.function.results;
  if (verdict.dtype() != DType::kBool || !verdict.shape().is_compatible_with({})) {
    fail("filter needs a predicate that gives a bool scalar, not {} {}.", verdict.dtype(), verdict.shape());
  }
  return derive<MapCursor>(stage_, stage_->structure(), std::move(settings));
}

}  // namespace reckon
