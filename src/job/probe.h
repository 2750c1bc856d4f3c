// Looking at the start of a table before it is really read.
#pragma once

#include "base/function_ref.h"
#include "job/data.h"

namespace reckon::job {

/// Drops all notices while it lives.
class Quiet {
 public:
  Quiet() = default;
  ~Quiet() { set_log_sink(std::move(sink_)); }
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;

 private:
  LogSink sink_ = set_log_sink(nullptr);
};

/// The paths that match, and none for a pattern that has no match.
Names existing_files(const Names& patterns);

/// Whether one of `files` is a pipe or the like, which can be read only once.
bool has_pipe(const Names& files);

/// Reads the first element, without notices, so that a wrong file is found before any long work. Does nothing if
/// `files` include a pipe.
void probe(const Names& files, FunctionRef<Dataset()> dataset);

/// The keys of the layout describe the job's own files, and a file named on the command line may be laid out otherwise.
/// This takes it in any format, and as UTF-8 if it is that. It goes by a header that has the fields needed, and does
/// not skip a first line that is plainly data. To look at standard input, it may have to hold all of it in a temporary
/// file.
CsvOptions adapt_layout(CsvOptions options, const Data& data, const Names& files);

/// How that knows a file which starts like one of the job's own: by the fingerprints of their first lines.
std::set<uint64_t> own_first_lines(const Data& data);

}  // namespace reckon::job
