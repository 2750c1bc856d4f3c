#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <utility>
#include <variant>

namespace reckon {

/// The named settings that an Estimator passes to its model function.
///   HParams params = {{"lr", 0.1}, {"layers", 3}};
class HParams {
 public:
  using Setting = std::variant<bool, int64_t, double, std::string>;

  HParams() = default;
  HParams(std::initializer_list<std::pair<const std::string, Setting>> settings) : settings_(settings) {}

  [[nodiscard]] bool contains(const std::string& name) const { return settings_.contains(name); }
  void set(const std::string& name, Setting value) { settings_[name] = std::move(value); }

  /// Throws NotFound for an unknown name and InvalidArgument for another type. An integer does for a real number.
  template <class T>
  [[nodiscard]] T get(const std::string& name) const {
    const Setting& setting = find(name);
    if constexpr (std::same_as<T, bool> || std::same_as<T, std::string>) {
      if (const T* value = std::get_if<T>(&setting)) return *value;
    } else if constexpr (std::integral<T>) {
      if (const auto* value = std::get_if<int64_t>(&setting); value && std::in_range<T>(*value)) {
        return static_cast<T>(*value);
      }
    } else {
      if (const auto* value = std::get_if<int64_t>(&setting)) return static_cast<T>(*value);
      if (const auto* value = std::get_if<double>(&setting)) return static_cast<T>(*value);
    }
    refuse_type(name);
  }

 private:
  [[nodiscard]] const Setting& find(const std::string& name) const;
  [[noreturn]] void refuse_type(const std::string& name) const;

  std::map<std::string, Setting> settings_;
};

}  // namespace reckon
