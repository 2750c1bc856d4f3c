#pragma once

#include <cstdlib>
#include <string>

namespace reckon {

/// Sets an environment variable, and unsets it at the end of the scope.
class VariableSetting {
 public:
  VariableSetting(const char* name, const std::string& value) : name_(name) { setenv(name, value.c_str(), 1); }
  ~VariableSetting() { unsetenv(name_); }
  VariableSetting(const VariableSetting&) = delete;
  VariableSetting& operator=(const VariableSetting&) = delete;

 private:
  const char* name_;
};

}  // namespace reckon
