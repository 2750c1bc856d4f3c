// Layers and models as objects, which own their variables. They work eagerly and in graphs.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include "reckon/nn/variable_scope.h"

namespace reckon {

/// Something with variables: all that are made or read while a `Call` of it lives. Later calls find again those of
/// `get_variable`, of the functions of layers.h and of other modules. Their names follow the calls:
/// "model/dense/kernel".
///
/// A module that was first called in a graph makes new variables in the next, so one object can serve an Estimator's
/// calls, one at a time. One that was first called eagerly keeps its eager variables, in graphs too.
/// Subclass Layer or Model for a function of one tensor, and Module itself for any other.
class Module {
 public:
  /// Without a name it is `kind`, with a number if another in its scope has that.
  explicit Module(std::string name = "", std::string kind = "module");
  virtual ~Module();
  Module(Module&&) noexcept;
  Module& operator=(Module&&) noexcept;

  /// From the first call on, its full scope.
  [[nodiscard]] const std::string& name() const;
  /// Both are empty before the first call.
  [[nodiscard]] Variables variables() const;
  [[nodiscard]] Variables trainable_variables() const;
  /// The sum of its variables' penalties.
  [[nodiscard]] Tensor regularization_loss() const;

 protected:
  /// Open one at the top of each method that builds ops. Each method has unnamed layers of its own.
  class Call {
   public:
    explicit Call(Module& module, const std::source_location& site = std::source_location::current());
    ~Call();
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    /// Whether the variables are still to be made.
    [[nodiscard]] bool is_first() const;

   private:
    struct Entry;
    std::unique_ptr<Entry> entry_;
  };

 private:
  struct State;
  [[nodiscard]] State& state() const;

  std::shared_ptr<State> state_;
};

/// A function of one tensor. A subclass overrides `call`.
///   class Scale : public Layer {
///     Tensor call(const Tensor& x, bool training) override { return x * get_variable("gain", {x.shape().back()}); }
///   };
class Layer : public Module {
 public:
  explicit Layer(std::string name = "", std::string kind = "layer") : Module(std::move(name), std::move(kind)) {}

  /// Without `training`, it is that of the layer whose `call` this is in, and otherwise false.
  Tensor operator()(const Tensor& inputs, std::optional<bool> training = std::nullopt);

 private:
  /// Runs before the first `call`, for variables that are kept as members.
  virtual void build(const Shape& /*input_shape*/) {}
  virtual Tensor call(const Tensor& inputs, bool training) = 0;
};

/// A layer that is a whole network.
class Model : public Layer {
 public:
  explicit Model(std::string name = "", std::string kind = "model") : Layer(std::move(name), std::move(kind)) {}

  /// The number of elements of all its variables.
  [[nodiscard]] int64_t count_params() const;
  /// A checkpoint at `prefix`, of a model that has been called eagerly, with names relative to the model's. In a graph,
  /// give `variables()` to a Saver.
  void save_weights(const std::string& prefix) const;
  void load_weights(const std::string& prefix) const;
};

/// Layers, one after the other.
///   Sequential model(layers::Flatten(), layers::Dense(32, {.activation = relu}), layers::Dense(10));
class Sequential : public Model {
 public:
  template <std::derived_from<Layer>... Layers>
  explicit Sequential(Layers... layers) : Sequential("", std::move(layers)...) {}
  template <std::derived_from<Layer>... Layers>
  explicit Sequential(std::string name, Layers... layers) : Model(std::move(name), "sequential") {
    (add(std::move(layers)), ...);
  }

  template <std::derived_from<Layer> L>
  void add(L layer) {
    layers_.push_back(std::make_unique<L>(std::move(layer)));
  }

 private:
  Tensor call(const Tensor& inputs, bool training) override;

  std::vector<std::unique_ptr<Layer>> layers_;
};

}  // namespace reckon
