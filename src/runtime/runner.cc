#include "runtime/runner.h"

#include <algorithm>
#include <limits>

#include "base/machine.h"
#include "ops/variable_resource.h"
#include "runtime/passes/passes.h"
#include "runtime/replicas.h"

namespace reckon {
namespace {

constexpr uint64_t kInitializationRun = std::numeric_limits<uint64_t>::max();
constexpr double kBytesWorthChecking = 1 << 24;

const timing::Activity kCompilingPlan(timing::Kind::kStartUp, "compiling");

double bytes_of(const Variable& variable) {
  auto bytes = static_cast<double>(size_of(variable.dtype()));
  for (const int64_t size : variable.shape().dims()) bytes *= static_cast<double>(size);
  return bytes;
}

}  // namespace

const timing::Activity kRunningStep(timing::Kind::kStep, "step");

Runner::Runner(const SessionOptions& options)
    : passes_(options.passes),
      devices_(options.device, options.config),
      store_(options.seed ? *options.seed : fresh_seed()) {}

Plan& Runner::plan(const Tensors& fetches, const Tensors& feeds) {
  Compiled& compiled = plans_[{ids_of(fetches), ids_of(feeds)}];
  if (!compiled.plan) {
    const timing::Span span(kCompilingPlan);
    compiled.key_tensors = fetches;
    compiled.key_tensors.insert(compiled.key_tensors.end(), feeds.begin(), feeds.end());
    Program program(fetches, feeds);
    mirror_replicas(program);
    if (first_pass_) first_pass_(program);
    drop_markers(program);
    optimize(program, passes_, devices_);
    compiled.plan = std::make_unique<Plan>(program, store_);
  }
  return *compiled.plan;
}

Value& Runner::value(const Variable& variable) {
  Value& value = store_.get<VariableState>(variable.resource()).value;
  value.move_to_host();
  return value;
}

void Runner::initialize(const Variables& variables) {
  Variables unset = variables;
  std::erase_if(unset, [&](const Variable& variable) { return value(variable).has_value(); });
  expect_room_for(unset);
  for (const Variable& variable : unset) {
    // A plan of its own, which hands its buffer over, so that no table is ever in memory twice.
    Values results;
    Plan(Program({variable.resource()->initial_value()}, {}), store_).run({}, results, kInitializationRun);
    value(variable) = std::move(results[0]);
  }
}

void append_pending(const Nest& fetches, Tensors& pending) {
  for (Tensor& fetch : fetches.flatten()) {
    if (!fetch.has_value()) pending.push_back(std::move(fetch));
  }
}

Nest take_results(const Nest& fetches, std::span<const Value>& results) {
  Tensors tensors = fetches.flatten();
  for (Tensor& tensor : tensors) {
    if (!tensor.has_value()) tensor = to_tensor(std::exchange(results, results.subspan(1)).front());
  }
  return fetches.with_tensors(tensors);
}

void expect_room_for(const Variables& variables) {
  double needed = 0;
  for (const Variable& variable : variables) needed += bytes_of(variable);
  if (needed < kBytesWorthChecking) return;
  const auto available = static_cast<double>(usable_memory());
  if (needed <= available) return;
  const Variable& largest = *std::ranges::max_element(variables, {}, bytes_of);
  fail<ResourceExhausted>(
      "The model needs {} of memory, with its optimizer's state, and {} is available. Its largest table is {}, of "
      "shape {} "
      "({}). Lower that column's hash_bucket_size, num_buckets or dimension, or the layer's width.",
      format_bytes(needed), format_bytes(available), largest.name(), largest.shape(), format_bytes(bytes_of(largest)));
}

}  // namespace reckon
