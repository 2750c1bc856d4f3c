#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace reckon {

/// What a Resource holds in one session.
class ResourceState {
 public:
  virtual ~ResourceState() = default;
};

/// Something that outlives a run: a variable, or a position in the input. The graph has only this description. Each
/// session makes its own state from it, except for a resource made eagerly, which has one state for everybody.
class Resource {
 public:
  explicit Resource(std::string name) : name_(std::move(name)) {}
  virtual ~Resource() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] virtual std::unique_ptr<ResourceState> make_state(uint64_t session_seed) const = 0;
  [[nodiscard]] virtual ResourceState* eager_state() const { return nullptr; }

 private:
  std::string name_;
};

using Resources = std::vector<std::shared_ptr<Resource>>;

}  // namespace reckon
