// Predicts O steps from the W before them. The network sees a window less its own mean, so that it goes on working
// where a trend has taken the series beyond what it was trained on.
#include <cmath>

#include "base/messages.h"
#include "reckon/graph/graph.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/ops/array.h"
#include "reckon/ops/debugging.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"
#include "timeseries/model.h"
#include "timeseries/parts.h"

namespace reckon::timeseries {
namespace {

constexpr int64_t kLargestWindow = 2048;  // In values. Their covariance is a matrix.
constexpr int64_t kMostUnits = 1 << 16;
constexpr double kLeastErrorVariance = 1e-10;
constexpr double kWeightDecay = 5, kDecayOnset = 200;
constexpr double kProbe = 0.1;  // Of the spread.

Tensor rough(const Tensor& x) { return cast(x, DType::kFloat32); }

// The covariance of the errors in an output window, as a mean over training in which the latest steps count most.
class ErrorCovariance {
 public:
  explicit ErrorCovariance(int64_t size)
      : size_(size),
        products_(get_variable("errors/products", {size, size}, kept())),
        counts_(get_variable("errors/counts", {size}, kept())) {}

  [[nodiscard]] Tensor value() const {
    const Tensor weights = divide_no_nan(1.0, sqrt(counts_));
    return products_ * weights * expand_dims(weights, 1) +
           as_diagonal(rough(equal(counts_, 0)) + kLeastErrorVariance, size_);
  }

  [[nodiscard]] Tensors learn(const Tensor& errors, const Tensor& known) const {
    const Tensor rate = maximum(5 / (rough(global_step()) + 5), 0.01), seen = stop_gradient(errors * known);
    return {products_.assign(products_ * (1 - rate) + matmul(seen, seen, {.transpose_a = true}) * rate),
            counts_.assign(counts_ * (1 - rate) + reduce_sum(known, {0}) * rate)};
  }

 private:
  static GetVariableOptions kept() { return {.initializer = zeros_initializer(), .role = VariableRole::kState}; }

  int64_t size_;
  Variable products_;
  Variable counts_;
};

class Lstm {
 public:
  Lstm(int64_t inputs, int64_t units, int64_t outputs)
      : units_(units),
        gates_("lstm/gates", inputs + units, 4 * units, false),
        output_("lstm/output", units, outputs, true) {}

  /// What it gives after each of the last `count` steps of `x`, [rows, steps, inputs], side by side.
  Tensor operator()(const Tensor& x, int64_t count) const {
    Tensor hidden = zeros({dimension(x, 0), units_}), cell = hidden;
    Tensors results;
    for (int64_t left = x.shape()[1]; const Tensor& step : unstack(x, 1)) {
      const Tensors gate = split(gates_(concat({step, hidden}, 1)), 4, 1);
      cell = sigmoid(gate[0] + 1) * cell + sigmoid(gate[1]) * tanh(gate[2]);
      hidden = sigmoid(gate[3]) * tanh(cell);
      if (left-- <= count) results.push_back(output_(hidden));
    }
    return concat(results, 1);
  }

  [[nodiscard]] Tensor squared_weights() const { return gates_.squared_weights() + output_.squared_weights(); }

 private:
  int64_t units_;
  Affine gates_;
  Affine output_;
};

class Autoregressive : public Dynamics {
 public:
  Autoregressive(ARRegressorOptions options, std::vector<Harmonic> harmonics, int64_t lstm_units)
      : options_(std::move(options)),
        width_(options_.num_features),
        in_(options_.input_window_size),
        out_(options_.output_window_size),
        harmonics_(std::move(harmonics)),
        phases_(harmonics_of(options_.periodicities, 1)),
        spread_("spread", width_),
        linear_("linear", (in_ + 1) * width_, out_ * width_, true),
        errors_(out_ * width_) {
    const int64_t waves = 2 * std::ssize(phases_);
    if (lstm_units > 0) {
      lstm_.emplace(width_ + 1 + waves, lstm_units, width_);
      options_.hidden_layer_sizes = {lstm_units};
    } else if (!options_.hidden_layer_sizes.empty()) {
      perceptron_.emplace("network", in_ * width_ + waves, options_.hidden_layer_sizes, out_ * width_);
    }
  }

  [[nodiscard]] Tensor effects(const Tensor& times, const Tensor& exogenous) const override {
    const Sizes shape = {dimension(times, 0), dimension(times, 1), width_};
    Tensors parts;
    if (!harmonics_.empty()) parts.push_back(rough(waves_at(times, harmonics_)));
    if (exogenous.defined()) parts.push_back(exogenous);
    if (parts.empty()) return zeros(shape);
    const Tensor joined = concat(parts, 2), inputs = reshape(joined, {-1, joined.shape().back()});
    const int64_t count = inputs.shape()[1];
    Tensor sum = matmul(inputs, get_variable("effects/kernel", {count, width_}, {.initializer = zeros_initializer()}));
    if (exogenous.defined() && !options_.hidden_layer_sizes.empty()) {
      const int64_t size = exogenous.shape().back();
      sum += Perceptron("effects", size, options_.hidden_layer_sizes, width_)(reshape(exogenous, {-1, size}));
    }
    return reshape(sum, shape);
  }

  [[nodiscard]] Objective objective(const Steps& steps) override {
    const Tensor length = dimension(steps.times, 1);
    const std::string need = fmt::format(
        " steps, and input_window_size and output_window_size need {}. Raise window_size, or lower them.", in_ + out_);
    if (const int64_t size = steps.times.shape()[1]; size != Shape::kUnknown && size < in_ + out_) {
      fail("The training windows have {}{}", size, need);
    }
    const ControlDependencies checked(
        {assert_true(greater_equal(length, in_ + out_), {"The training windows have ", length, need})});
    const Tensor count = length - (in_ + out_ - 1);
    const Tensor known = windows(steps.known, 0, count, in_);
    const Tensor inputs = filled(windows(steps.values, 0, count, in_), known);
    Tensors updates = {spread_.learn(inputs - reduce_mean(inputs, {1, true}), known)};

    const Tensor times = reshape(slice(steps.times, {0, in_}, {-1, count}), {-1});
    const Sizes flat = {-1, out_ * width_};
    const Tensor errors = reshape(windows(steps.values, in_, count, out_), flat) - predict(inputs, times);
    const Tensor weights = reshape(windows(steps.known, in_, count, out_) * reduce_max(known, {1, true}), flat);
    std::ranges::copy(errors_.learn(errors, weights), std::back_inserter(updates));
    const Tensor variances = diagonal_of(errors_.value(), out_ * width_);
    const bool is_squared = options_.loss == ARLoss::kSquared;
    Tensor loss = weighted_mean(is_squared ? square(errors) : surprise(errors, variances), weights);
    if (lstm_ || perceptron_) {
      const Tensor penalty = network_penalty(steps.times, updates);
      loss += is_squared ? penalty * reduce_mean(variances) * 2 : penalty;
    }
    return {loss, updates};
  }

  [[nodiscard]] Filtered filter(const Steps& steps, const Tensors& state) const override {
    const Tensor batch = dimension(steps.times, 0), count = dimension(steps.times, 1);
    const Tensor all = concat({state[0], where(greater(steps.known, 0), steps.values, NAN)}, 1);
    const Tensor next = predict(filled(windows(all, 0, count, in_)), reshape(steps.times, {-1}));
    const Tensor covariance = slice(errors_.value(), {0, 0}, {width_, width_});
    return {{reshape(slice(next, 1, 0, width_), {batch, count, width_}),
             broadcast_to(covariance, {batch, count, width_, width_})},
            {slice(all, {0, count, 0}, {-1, in_, width_})}};
  }

  [[nodiscard]] Belief forecast(const Steps& future, const Tensor& last, const Tensors& state) const override {
    const Tensor ahead = future.times - expand_dims(last, 1) - 1, batch = dimension(last, 0);
    const Tensor farthest = reduce_max(concat({reshape(ahead, {-1}), constant<int64_t>({0})}, 0));
    const Tensor rounds = floor_div(farthest, out_) + 1;
    const int64_t size = in_ * width_;
    const Tensor noise = errors_.value(), probe = tile(rough(spread_.deviation()), {in_}) * kProbe;
    const Tensors first = {reshape(filled(state[0]), {batch, size}), zeros({batch, size, size})};
    const Tensor rows = scan(rounds, first, [&](const Tensor& i, const Tensors& now) {
                          return advance(now[0], now[1], last + 1 + i * out_, noise, probe);
                        }).back();
    const int64_t row = width_ * (1 + width_);
    const Tensor by_series = transpose(reshape(rows, {rounds, batch, out_, row}), {1, 0, 2, 3});
    const Tensor chosen = gather(reshape(by_series, {batch, rounds * out_, row}), ahead, {.batch_dims = 1});
    return {slice(chosen, 2, 0, width_),
            reshape(slice(chosen, 2, width_, width_ * width_), {batch, dimension(ahead, 1), width_, width_})};
  }

 private:
  // The shorter the series, the more a network is held to the linear model. The spread of the times tells the length.
  [[nodiscard]] Tensor network_penalty(const Tensor& times, Tensors& updates) const {
    Scale extent("extent", 1);
    updates.push_back(extent.learn(cast(times, DType::kFloat64), ones_like(times)));
    const Tensor length = maximum(rough(squeeze(extent.deviation())) * std::sqrt(12), in_ + out_);
    // It sets in slowly, or it would put out the network before that has found anything.
    const Tensor onset = square(minimum(rough(global_step()) / kDecayOnset, 1));
    return onset * (lstm_ ? lstm_->squared_weights() : perceptron_->squared_weights()) * kWeightDecay / length;
  }

  // From each series of `x`, `count` windows that start at `first` and after it: [B · count, size, F].
  [[nodiscard]] Tensor windows(const Tensor& x, int64_t first, const Tensor& count, int64_t size) const {
    const Tensor places = expand_dims(range(count), 1) + range(first, first + size, int64_t{1});
    return reshape(gather(x, places, {.axis = 1}), {-1, size, width_});
  }

  // A missing value is taken from the nearest known ones in its window.
  [[nodiscard]] Tensor filled(const Tensor& x, const Tensor& known) const {
    const Tensor places = rough(range(in_));
    const Tensor nearness = reciprocal(square(square(maximum(abs(expand_dims(places, 1) - places), 1))));
    const auto spread_out = [&](const Tensor& y) {
      const Tensor rows = matmul(reshape(transpose(y, {0, 2, 1}), {-1, in_}), nearness);
      return transpose(reshape(rows, {-1, width_, in_}), {0, 2, 1});
    };
    return x * known + (1 - known) * divide_no_nan(spread_out(x * known), spread_out(known));
  }
  [[nodiscard]] Tensor filled(const Tensor& x) const {
    return filled(where(is_nan(x), 0.0, x), rough(logical_not(is_nan(x))));
  }

  // From windows, [rows, W, F], and the times that follow them, to [rows, O · F].
  [[nodiscard]] Tensor predict(const Tensor& inputs, const Tensor& times) const {
    const Tensor spread = rough(spread_.deviation()), level = reduce_mean(inputs, {1});
    const Tensor shape = (inputs - expand_dims(level, 1)) / spread, flat = reshape(shape, {-1, in_ * width_});
    const auto with_phases = [&](const Tensor& x, const Tensor& at) {
      return phases_.empty() ? x : concat({x, rough(waves_at(at, phases_))}, -1);
    };
    Tensor change = linear_(concat({flat, level}, 1));
    if (perceptron_) change += (*perceptron_)(with_phases(flat, times));
    if (lstm_) {
      // A last input is 1 where the others are values, and 0 in the output window.
      const Tensor marked = pad(shape, {{0, 0}, {0, 0}, {0, 1}}, {.constant_values = 1.0});
      const Tensor at = expand_dims(times, 1) + range(-in_, out_, int64_t{1});
      change += (*lstm_)(with_phases(pad(marked, {{0, 0}, {0, out_}, {0, 0}}), at), out_);
    }
    return tile(level, {1, out_}) + change * tile(spread, {out_});
  }

  // Moves a flat window and its covariance on by O steps, and gives the mean and covariance of each. The doubt about
  // the inputs reaches the outputs through the network's slopes, which are measured by nudging each input in turn.
  [[nodiscard]] Tensors advance(const Tensor& window, const Tensor& covariance, const Tensor& times,
                                const Tensor& noise, const Tensor& probe) const {
    const int64_t size = in_ * width_, made = out_ * width_;
    const Tensor nudged = expand_dims(window, 1) + pad(as_diagonal(probe, size), {{1, 0}, {0, 0}});
    const Tensor at = reshape(tile(expand_dims(times, 1), {1, size + 1}), {-1});
    const Tensor results = reshape(predict(reshape(nudged, {-1, in_, width_}), at), {-1, size + 1, made});
    const Tensor mean = slice(results, 1, 0, 1), slopes = (slice(results, 1, 1, size) - mean) / expand_dims(probe, 1);
    const Tensor across = matmul(covariance, slopes), fresh = matmul(slopes, across, {.transpose_a = true}) + noise;
    const Tensor joint = concat({concat({covariance, across}, 2), concat({transpose(across, {0, 2, 1}), fresh}, 2)}, 1);

    const Tensor within_step = strided_slice(as_diagonal(ones({out_}), out_), {kAll, kNewAxis, kAll, kNewAxis});
    const Tensor blocks = reduce_sum(reshape(fresh, {-1, out_, width_, out_, width_}) * within_step, {3});
    return {slice(concat({window, squeeze(mean, 1)}, 1), 1, made, size),
            slice(slice(joint, 1, made, size), 2, made, size),
            concat({reshape(mean, {-1, out_, width_}), reshape(blocks, {-1, out_, width_ * width_})}, 2)};
  }

  ARRegressorOptions options_;
  int64_t width_, in_, out_;
  std::vector<Harmonic> harmonics_;
  std::vector<Harmonic> phases_;  // The first of each season, which tell a network where in it a step is.
  Scale spread_;                  // Of the values within a window.
  Affine linear_;
  std::optional<Perceptron> perceptron_;
  std::optional<Lstm> lstm_;
  ErrorCovariance errors_;
};

}  // namespace

TimeSeriesRecipe autoregressive_recipe(const ARRegressorOptions& options, int64_t lstm_units) {
  expect_within("num_features", options.num_features, 1, kLargestWindow);
  expect_within("input_window_size", options.input_window_size, 1, kLargestWindow / options.num_features);
  expect_within("output_window_size", options.output_window_size, 1, kLargestWindow / options.num_features);
  expect_within("num_time_buckets", options.num_time_buckets, 1, 1024);
  for (const int64_t units : options.hidden_layer_sizes) expect_within("A hidden layer's size", units, 1, kMostUnits);
  const std::vector<Harmonic> harmonics = harmonics_of(options.periodicities, options.num_time_buckets);
  return {.num_features = options.num_features,
          .columns = options.exogenous_feature_columns,
          .interval = options.interval,
          .optimizer = optimizer_or_adam(options.optimizer, 0.02),
          .state = {{DType::kFloat32, {options.input_window_size, options.num_features}}},
          .warm_up = options.input_window_size,
          .build = [=] { return std::make_unique<Autoregressive>(options, harmonics, lstm_units); }};
}

}  // namespace reckon::timeseries
