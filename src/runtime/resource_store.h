#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "graph/resource.h"

namespace reckon {

/// One session's variables and input streams, which all its plans share.
class ResourceStore {
 public:
  explicit ResourceStore(uint64_t seed) : seed_(seed) {}

  [[nodiscard]] uint64_t seed() const { return seed_; }

  /// Made on first use. It stays at its address for as long as the store lives.
  template <class State = ResourceState>
  State& get(const std::shared_ptr<Resource>& resource) {
    if (resource->eager_state() != nullptr) return static_cast<State&>(*resource->eager_state());
    if (const auto found = borrowed_.find(resource.get()); found != borrowed_.end()) {
      return static_cast<State&>(*found->second);
    }
    auto& state = states_[resource];
    if (!state) state = resource->make_state(seed_);
    return static_cast<State&>(*state);
  }

  /// Makes it use another store's state, as the plan of a branch or loop does.
  void borrow(const std::shared_ptr<Resource>& resource, ResourceState& state) { borrowed_[resource.get()] = &state; }

 private:
  uint64_t seed_;
  std::map<std::shared_ptr<Resource>, std::unique_ptr<ResourceState>> states_;
  std::map<const Resource*, ResourceState*> borrowed_;
};

}  // namespace reckon
