#include "base/modules.h"

#include <dlfcn.h>

#include "base/files.h"
#include "base/messages.h"

namespace reckon {
namespace {

std::string module_path(std::string_view name) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&module_path), &library);
  return join_path(parent_folder(library.dli_fname), fmt::format("libreckon_{}.so", name));
}

}  // namespace

bool OptionalModule::is_built() const { return path_exists(module_path(name)); }

void* OptionalModule::find(const char* symbol, std::string_view need) const {
  const std::string path = module_path(name);
  if (!is_built()) fail<Unimplemented>("{}, and this build of Reckon lacks {}. {}", need, path, remedy);
  void* module = dlopen(path.c_str(), RTLD_LAZY | (is_global ? RTLD_GLOBAL : RTLD_LOCAL));
  void* function = module == nullptr ? nullptr : dlsym(module, symbol);
  if (function == nullptr) {
    fail<FailedPrecondition>("{}, and the module for that does not load: {}. Build Reckon again.", need, dlerror());
  }
  return function;
}

}  // namespace reckon
