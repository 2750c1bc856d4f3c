// The program reckon_fuzz, whose `main` is libFuzzer's.
//
//   reckon_fuzz                          lists the targets
//   reckon_fuzz NAME FOLDER [FLAG...]    adds the target's seeds to FOLDER, and fuzzes from there
//   reckon_fuzz NAME FILE...             runs the target on each file
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "fuzz/target.h"
#include "reckon/base/logging.h"
#include "reckon/base/threads.h"

namespace {

using reckon::fuzz::Target;

const Target* chosen = nullptr;

const Target* choose(std::span<char*> arguments) {
  for (const Target* target : reckon::fuzz::targets()) {
    if (arguments.size() > 2 && target->name == arguments[1]) return target;
  }
  for (const Target* target : reckon::fuzz::targets()) fmt::println("{}", target->name);
  std::exit(arguments.size() == 1 ? 0 : 2);
}

void sow(const std::filesystem::path& folder) {
  for (int i = 0; const std::string& seed : chosen->seeds()) {
    std::ofstream(folder / fmt::format("seed-{}", i++), std::ios::binary) << seed;
  }
}

std::string_view as_text(const uint8_t* bytes, size_t size) { return {reinterpret_cast<const char*>(bytes), size}; }

}  // namespace

extern "C" {

size_t LLVMFuzzerMutate(uint8_t* bytes, size_t size, size_t room);

int LLVMFuzzerInitialize(int* count, char*** arguments) {
  char**& words = *arguments;
  chosen = choose({words, words + *count});
  reckon::set_log_sink(nullptr);
  if (std::filesystem::is_directory(words[2])) sow(words[2]);
  std::ignore = chosen->takes("");  // Whatever a target sets up once is not timed as an input.
  reckon::set_num_threads(1);       // So that an input always takes the same branches.
  words[1] = words[0];
  ++words, --*count;
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  std::ignore = chosen->takes(as_text(bytes, size));
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* bytes, size_t size, size_t room, unsigned seed) {
  if (chosen->mutate == nullptr) return LLVMFuzzerMutate(bytes, size, room);
  const std::string changed = chosen->mutate(as_text(bytes, size), seed);
  return changed.size() <= room ? changed.copy(reinterpret_cast<char*>(bytes), room) : size;
}

}  // extern "C"
