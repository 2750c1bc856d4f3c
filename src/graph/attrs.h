#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "tensor/value.h"

namespace reckon {

/// An attribute that is more than plain data, such as a vocabulary. Two are equal only if they are the same object.
/// An export has to know each kind that it stores, so prefer plain attributes and OpDef::prepare.
class AttrObject {
 public:
  virtual ~AttrObject() = default;
};

using Attr = std::variant<bool, int64_t, double, std::string, DType, Shape, std::vector<int64_t>, Value,
                          std::shared_ptr<const AttrObject>>;

/// The settings of a node that are fixed when it is made. Names are not copied, so they are literals as a rule.
class Attrs {
 public:
  Attrs() = default;
  Attrs(std::initializer_list<std::pair<std::string_view, Attr>> entries) : entries_(entries) {}

  void set(std::string_view name, Attr value) {
    std::erase_if(entries_, [&](const auto& entry) { return entry.first == name; });
    entries_.emplace_back(name, std::move(value));
  }

  template <class T>
  [[nodiscard]] const T* find(std::string_view name) const {
    for (const auto& [key, value] : entries_) {
      if (key == name) return &std::get<T>(value);
    }
    return nullptr;
  }

  template <class T>
  [[nodiscard]] const T& get(std::string_view name) const {
    const T* value = find<T>(name);
    if (value == nullptr) throw std::logic_error("A node lacks its attribute " + std::string(name));
    return *value;
  }

  template <class T>
  [[nodiscard]] const T& object(std::string_view name) const {
    return static_cast<const T&>(*get<std::shared_ptr<const AttrObject>>(name));
  }

  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }
  bool operator==(const Attrs&) const = default;

 private:
  std::vector<std::pair<std::string_view, Attr>> entries_;
};

}  // namespace reckon
