// Reads a table into batches on one thread, with every field parsed, and prints the rate as JSON.
//
// usage: csv_reading TABLE

#include <chrono>
#include <cstdio>
#include <filesystem>

#include "reckon/reckon.h"

int main(int argc, char** argv) {
  if (argc != 2) return std::fputs("usage: csv_reading TABLE\n", stderr), 2;
  reckon::set_num_threads(1);

  const auto start = std::chrono::steady_clock::now();
  long long rows = 0;
  for (const reckon::Nest& batch : reckon::csv_dataset(argv[1]).batch(512)) rows += batch.flatten().front().shape()[0];
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

  const auto megabytes = static_cast<double>(std::filesystem::file_size(argv[1])) / 1e6;
  std::printf("{\"rows\": %lld, \"mb_per_sec\": %f}\n", rows, megabytes / seconds.count());
}
