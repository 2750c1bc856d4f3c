#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace reckon {

/// The value of a hyperparameter: a bool, an integer, a real number or a string, or a list of one of those.
class HParam {
 public:
  using Item = std::variant<bool, int64_t, double, std::string>;
  /// In the order of Item. Only an empty list can have no type.
  enum class Type { kBool, kInteger, kReal, kString, kNone };

  HParam(Item item) : items_{std::move(item)}, type_(static_cast<Type>(items_[0].index())) {}
  template <class T>
    requires std::is_arithmetic_v<T> || std::convertible_to<const T&, std::string_view>
  HParam(const T& value) : HParam(Item(static_cast<Held<T>>(value))) {}
  /// Integers among real numbers become real. Any other mix throws InvalidArgument.
  HParam(std::initializer_list<Item> items) : HParam(std::vector(items), Type::kNone) {}
  template <class T>
  HParam(const std::vector<T>& items) : type_(HParam(T()).type()), is_list_(true) {
    for (const auto& item : items) items_.emplace_back(static_cast<Held<T>>(item));
  }
  /// `type_if_empty` keeps an empty list from taking items of any type later.
  HParam(std::vector<Item> items, Type type_if_empty);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] bool is_list() const { return is_list_; }
  /// Just one, unless it is a list.
  [[nodiscard]] const std::vector<Item>& items() const { return items_; }

  /// Nothing if T cannot hold the value. T may be a std::vector, and an integer does for a real number.
  template <class T>
  [[nodiscard]] std::optional<T> as() const {
    if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
      return is_list_ ? std::nullopt : convert<T>(items_[0]);
    } else {
      T list;
      for (const Item& item : items_) {
        const auto converted = convert<typename T::value_type>(item);
        if (!converted) return std::nullopt;
        list.push_back(*converted);
      }
      return is_list_ ? std::optional(list) : std::nullopt;
    }
  }

  bool operator==(const HParam& other) const { return is_list_ == other.is_list_ && items_ == other.items_; }

 private:
  template <class T>
  using Held = std::conditional_t<
      std::same_as<T, bool>, bool,
      std::conditional_t<std::integral<T>, int64_t, std::conditional_t<std::floating_point<T>, double, std::string>>>;

  template <class T>
  static std::optional<T> convert(const Item& item) {
    const auto* value = std::get_if<Held<T>>(&item);
    if constexpr (std::floating_point<T>) {
      if (const auto* whole = std::get_if<int64_t>(&item)) return static_cast<T>(*whole);
    } else if constexpr (std::same_as<Held<T>, int64_t>) {
      if (value && !std::in_range<T>(*value)) return std::nullopt;
    }
    return value ? std::optional(static_cast<T>(*value)) : std::nullopt;
  }

  std::vector<Item> items_;
  Type type_;
  bool is_list_ = false;
};

/// The named settings that an Estimator passes to its model function. Defaults are written in code, and give each name
/// its type; a file or a command line overrides them.
///   HParams params = {{"lr", 0.1}, {"name", "small"}, {"layers", {64, 32}}};
///   params.parse_json_file("tuned.json").parse("lr=0.03,layers[1]=16");
///   const auto layers = params.get<std::vector<int64_t>>("layers");
///
/// An override throws, and changes nothing, for an unknown name (NotFound), and for bad syntax or a value of another
/// type (InvalidArgument). JSON is one object of up to 16 MiB, in which nothing nests deeper than a list.
class HParams {
 public:
  using Setting = HParam;
  using Map = std::map<std::string, HParam>;

  HParams() = default;
  /// Throws InvalidArgument for a repeated name.
  HParams(std::initializer_list<Map::value_type> settings);

  /// Without defaults: the names and types are those of the text, in which 1 is an integer and 1.0 a real number.
  static HParams from_json(std::string_view json);
  static HParams load(const std::string& path);
  /// JSON from which every value comes back exactly. Throws InvalidArgument for NaN or an infinity.
  [[nodiscard]] std::string to_json() const;
  void save(const std::string& path) const;

  /// Overrides from "a=1,b=true,name=x,list=[1,2],other[0]=3". Quotes go around a string with a comma or a bracket.
  HParams& parse(std::string_view assignments);
  HParams& parse_json(std::string_view json);
  HParams& parse_json_file(const std::string& path);
  HParams& override_from_dict(const HParams& overrides);

  /// Adds or replaces a parameter, of any type.
  void set(const std::string& name, HParam value) { values_.insert_or_assign(name, std::move(value)); }
  /// Only adds one.
  void add_hparam(const std::string& name, HParam value);
  /// Only overrides one.
  void set_hparam(const std::string& name, const HParam& value) { override_from_dict({{name, value}}); }
  void del_hparam(const std::string& name) { values_.erase(name); }

  [[nodiscard]] bool contains(const std::string& name) const { return values_.contains(name); }
  /// Throws NotFound.
  [[nodiscard]] const HParam& at(const std::string& name) const;

  /// Throws NotFound for an unknown name, and InvalidArgument if T cannot hold the value.
  template <class T>
  [[nodiscard]] T get(const std::string& name) const {
    if (std::optional<T> value = at(name).as<T>()) return *std::move(value);
    refuse_type(name, T());
  }
  /// `fallback` for an unknown name.
  template <class T>
  [[nodiscard]] T get(const std::string& name, const T& fallback) const {
    return contains(name) ? get<T>(name) : fallback;
  }
  [[nodiscard]] std::string get(const std::string& name, const char* fallback) const {
    return get<std::string>(name, fallback);
  }

  /// In the order of the names.
  [[nodiscard]] const Map& values() const { return values_; }
  [[nodiscard]] Map::const_iterator begin() const { return values_.begin(); }
  [[nodiscard]] Map::const_iterator end() const { return values_.end(); }
  [[nodiscard]] size_t size() const { return values_.size(); }
  [[nodiscard]] bool empty() const { return values_.empty(); }

  bool operator==(const HParams&) const = default;

 private:
  [[noreturn]] void refuse_type(const std::string& name, const HParam& wanted) const;

  Map values_;
};

/// As `parse` reads them: `layers=[64,32],lr=0.1,name="small"`.
std::ostream& operator<<(std::ostream& out, const HParams& params);
std::ostream& operator<<(std::ostream& out, const HParam& value);

}  // namespace reckon
