#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/open_files.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace reckon {
namespace {

using testing::ElementsAre;

TEST(FileSystem, TakesPathsApart) {
  EXPECT_EQ(join_path("a/", "b"), "a/b");
  EXPECT_EQ(join_path("a", "/b"), "/b");
  EXPECT_EQ(base_name("a/b.csv"), "b.csv");
  EXPECT_EQ(parent_folder("a/b.csv"), "a");
  EXPECT_EQ(parent_folder("b.csv"), ".");
  EXPECT_EQ(absolute_path("/none/./a/../b/"), "/none/b");
}

TEST(FileSystem, MakesListsAndMatches) {
  const Scratch scratch;
  make_folder(scratch.path("a/b/"));
  for (const char* name : {"a/2.csv", "a/1.csv", "a/[x].txt"}) write_file(scratch.path(name), "text");
  EXPECT_THAT(list_folder(scratch.path("a")), ElementsAre("1.csv", "2.csv", "[x].txt", "b"));
  EXPECT_THAT(list_folder(scratch.path("none")), ElementsAre());
  EXPECT_THAT(glob_files(scratch.path("a/*.csv")), ElementsAre(scratch.path("a/1.csv"), scratch.path("a/2.csv")));
  EXPECT_THAT(glob_files(scratch.path("a/[x].txt")), ElementsAre(scratch.path("a/[x].txt")));
  EXPECT_EQ(read_file(scratch.path("a/1.csv")), "text");
  EXPECT_EQ(file_size(scratch.path("a/1.csv")), 4);
  for (int i = 0; i < 2; ++i) remove_file(scratch.path("a/1.csv"));
  EXPECT_FALSE(path_exists(scratch.path("a/1.csv")));
}

TEST(FileSystem, ErrorsGiveThePathAndTheCause) {
  const Scratch scratch;
  const std::string file = scratch.write("file", "");
  EXPECT_TRUE(throws<NotFound>([&] { read_file(scratch.path("none")); }, {"none", "does not exist"}));
  EXPECT_TRUE(throws<NotFound>([&] { glob_files(scratch.path("none")); }, {"none", "does not exist"}));
  EXPECT_TRUE(throws<NotFound>([&] { glob_files(scratch.path("*.csv")); }, {"*.csv", "No file matches"}));
  EXPECT_TRUE(throws<NotFound>([&] { write_file(scratch.path("no/x"), ""); }, {"no/x", "the folder"}));
  EXPECT_TRUE(throws<IoError>([&] { read_file(scratch.path()); }, {"is a folder"}));
  EXPECT_TRUE(throws<IoError>([&] { file_size(scratch.path()); }, {"is a folder"}));
  EXPECT_TRUE(throws<IoError>([&] { write_file(scratch.path(), ""); }, {"is a folder"}));
  EXPECT_TRUE(throws<IoError>([&] { make_folder(file); }, {file, "a file where a folder"}));
  EXPECT_TRUE(throws<IoError>([&] { make_folder(file + "/a/b"); }, {file, "a file where a folder"}));
  EXPECT_TRUE(throws<IoError>([&] { list_folder(file); }, {file, "a file where a folder"}));
  EXPECT_TRUE(throws<IoError>([&] { fail_on_file("write", file, ENOSPC); }, {file, "disk is full"}));
  EXPECT_TRUE(throws<IoError>([&] { fail_on_file("write", file, EACCES); }, {file, "permission"}));
}

TEST(AtomicFile, LeavesTheOldFileUnlessCommitted) {
  const Scratch scratch;
  AtomicFile(scratch.write("file", "old")).write("new");
  EXPECT_THAT(scratch.list(), ElementsAre("file"));
  EXPECT_EQ(scratch.read("file"), "old");
}

TEST(AtomicFile, WritesThroughLinksAndPipes) {
  const Scratch scratch;
  ASSERT_EQ(symlink(scratch.write("file", "old").c_str(), scratch.path("link").c_str()), 0);
  write_file(scratch.path("link"), "new");
  EXPECT_EQ(scratch.read("file"), "new");

  ASSERT_EQ(mkfifo(scratch.path("pipe").c_str(), 0600), 0);
  const int reader = open(scratch.path("pipe").c_str(), O_RDONLY | O_NONBLOCK);
  write_file(scratch.path("pipe"), "abc");
  std::array<char, 8> bytes{};
  EXPECT_EQ(read(reader, bytes.data(), bytes.size()), 3);
  close(reader);
}

}  // namespace
}  // namespace reckon
