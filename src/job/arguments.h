#pragma once

#include "job/setting.h"

namespace reckon::job {

/// The keys beside the `type` of an optimizer or the like, which a bare name leaves all unset.
class Arguments {
 public:
  explicit Arguments(const Setting& setting) : setting_(setting) {}

  [[nodiscard]] Setting type() const { return setting_.is_map() ? setting_["type"] : setting_; }

  Setting take(const std::string& key) {
    taken_.push_back(key);
    return setting_.is_map() ? setting_[key] : Setting(nothing_);
  }
  void take(const std::string& key, double& value) { value = take(key).number_or(value); }
  void take(const std::string& key, bool& value) { value = take(key).boolean_or(value); }

  void refuse_others(const Names& unsupported = {}) const {
    if (setting_.is_map()) setting_.allow_keys(taken_, unsupported);
  }

 private:
  Setting setting_;
  Yaml nothing_;
  Names taken_ = {"type"};
};

}  // namespace reckon::job
