// Input past each limit of docs/limits.md is refused in little time and memory. Most of it here never ends.
#include <fmt/format.h>

#include "cluster/script.h"
#include "faults/harness.h"
#include "formats/coding.h"

namespace reckon {
namespace {

class Limits : public FaultyWorkspace {
 protected:
  Limits() { train_here(); }

  // Seconds of the processor, which do not depend on what else the machine is doing.
  static std::string capped(std::string_view script) {
    return fmt::format(R"(cap='env RECKON_CORES=2 prlimit --data=400000000 --cpu=10'
                          reckon() {{ $cap reckon "$@"; }}
                          endless() {{ printf "$1"; yes "$2" | tr -d "$3" 2>/dev/null || true; }}
                          {})",
                       script);
  }
  [[nodiscard]] testing::AssertionResult refuses_table(std::string_view source,
                                                       std::initializer_list<std::string_view> parts) const {
    return refuses(capped(fmt::format("reckon predict model --data <({})", source)), parts);
  }
};

TEST_F(Limits, OfATable) {
  EXPECT_TRUE(refuses_table(R"(endless 'age,city\n1,' field '\n')", {":2:", "16 MiB"}));
  EXPECT_TRUE(refuses_table(R"(endless 'age,city\n1,"' 'a quote that never ends' '')", {":2:", "16 MiB"}));
  EXPECT_TRUE(refuses_table(R"(endless 'age,city' header '\n')", {":1:", "16 MiB"}));
  EXPECT_TRUE(refuses_table(R"(endless 'age,city\n1,' field '\n' | gzip -1 2>/dev/null)", {":2:", "16 MiB"}));
  EXPECT_TRUE(refuses_table("echo age,city,$(seq -s, 100000)", {":1:", "100000 fields"}));
}

TEST_F(Limits, OfALine) {
  const Outcome program = ok(capped(R"(endless '' word '\n' | $cap )" + test_program("Program.RefusesAnEndlessLine")));
  EXPECT_THAT(program.out, testing::HasSubstr("PASSED  ] 1 test"));
}

TEST_F(Limits, OfARecord) {
  const auto claim = [&](uint64_t length) {
    std::string header;
    append_fixed(header, length);
    append_fixed(header, Checksum().add(header).masked());
    write("records", header + "little");
  };
  claim(uint64_t{1} << 31);
  EXPECT_TRUE(refuses(capped("truncate -s 3G records; reckon inspect records"), {"records", "1 GiB"}));
  claim(1'000'000'000);
  EXPECT_TRUE(refuses(capped("reckon inspect records"), {"records", "cut short"}));
  EXPECT_TRUE(refuses_table("cat records", {"cut short"}));
}

TEST_F(Limits, OfAJobFile) {
  const auto refuses_job = [&](std::string_view source, std::string_view part) {
    return refuses(capped(fmt::format("({}) >big.yaml; reckon train big.yaml --model-dir other", source)),
                   {"big.yaml", part});
  };
  EXPECT_TRUE(refuses_job("truncate -s 50G /dev/stdout", "16 MiB"));
  EXPECT_TRUE(refuses_job(R"(echo -n 'data: '; head -c 5000000 /dev/zero | tr '\0' '[')", "32 levels"));
  EXPECT_TRUE(refuses_job("echo -n 'data: ['; seq -s, 2000000", "too many values"));
  EXPECT_TRUE(refuses_job(R"(echo 'k0: &a0 [laugh]'
    for i in {1..25}; do echo "k$i: &a$i [*a$((i - 1)), *a$((i - 1)), *a$((i - 1)), *a$((i - 1))]"; done)",
                          "aliases"));
  EXPECT_TRUE(refuses(capped(R"(reckon train <(endless 'data: ' x '\n') --model-dir other)"), {"16 MiB"}));
}

TEST_F(Limits, OfTfConfig) {
  write("config", fmt::format(R"({{"task": {{"type": {:[<60000}{:]<60000}}}}})", "", ""));
  EXPECT_TRUE(refuses(capped(fmt::format("TF_CONFIG=$(cat config) {}", kTrain)), {"TF_CONFIG", "32 levels"}));
}

TEST_F(Limits, OfFilesThatAreReadWhole) {
  EXPECT_TRUE(refuses(capped("truncate -s 50G terms.txt; reckon train job.yaml --model-dir other "
                             "--set 'columns.city={type: vocabulary_file, vocabulary_file: terms.txt}'"),
                      {"terms.txt", "too large"}));
  EXPECT_TRUE(
      refuses(capped("truncate -s 50G model/model.ckpt-30.index; reckon inspect model"), {"30.index", "too large"}));
}

TEST_F(Limits, OfARequest) {
  const Outcome replies = ok(capped(R"sh(
    prlimit --data=400000000 --cpu=20 reckon serve model --name m --port 0 >address &
    trap 'kill $!' EXIT
    until grep -qs . address; do kill -0 $!; sleep 0.02; done
    url=http://127.0.0.1:$(sed 's|.*:||; s|/.*||' address)/v1/models/m:predict
    ask() { curl --silent --noproxy 127.0.0.1 --write-out '%{http_code}\n' "$@" "$url"; }
    ask --header 'Content-Length: 50000000000' --data x
    head -c 600M /dev/zero | gzip -1 | ask --header 'Content-Encoding: gzip' --data-binary @-
    head -c 20M /dev/zero | tr '\0' '[' | ask --data-binary @-
    echo "{\"instances\": [$(seq -s, 200000)]}" | ask --data-binary @-
    ask --data '{"signature_name": "raw:predict", "instances": [{"age": 70, "city": "city1"}]}')sh"));
  EXPECT_THAT(replies.out, testing::MatchesRegex(".*\n413\n.*\n413\n.*32 levels.*\n400\n.*100000.*\n400\n.*\n200\n"));
}

// A message of gRPC starts with whether it is packed, and its length.
TEST_F(Limits, OfAMessageToAServer) {
  const Outcome replies = ok(cluster_script(loopback_cluster({"chief", "ps"}), capped(R"sh(
    run_task() { exec $cap reckon train job.yaml --model-dir other; }
    url=http://$(sed 's/.*"ps": \["//; s/".*//' <<<"$cluster")/reckon.Task/Exchange
    send() {
      curl --silent --noproxy 127.0.0.1 --http2-prior-knowledge --max-time 30 --request POST --upload-file - \
        --header 'Content-Type: application/grpc' --header 'TE: trailers' --dump-header - "$@" "$url"
    }
    start ps 0
    await send </dev/null
    head -c 600M /dev/zero | gzip -1 >packed
    size=$(printf %08x "$(stat -c %s packed)" | sed 's/../\\x&/g')
    { printf "\1$size"; cat packed; } | send --header 'grpc-encoding: gzip' || true
    endless '\0\x7f\0\0\0' x '' | send || true
    start chief 0; finish chief0; finish ps0)sh")));
  EXPECT_THAT(replies.out, testing::HasSubstr("'gzip' is disabled"));
  EXPECT_THAT(list("other"), testing::Contains("model.ckpt-30.index"));
}

}  // namespace
}  // namespace reckon
