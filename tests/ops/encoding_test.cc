#include "reckon/ops/encoding.h"
#include "reckon/formats/tfrecord_reader.h"
#include "reckon/formats/tfrecord_writer.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

Tensor gradient_picture() { return cast(reshape(range(16 * 16 * 3), {16, 16, 3}), DType::kUInt8); }

TEST(Encoding, APictureThatIsCutShortIsRefused) {
  for (const Tensor& file : {image::encode_png(gradient_picture()), image::encode_jpeg(gradient_picture())}) {
    const auto bytes = file.item<std::string>();
    EXPECT_EQ(image::decode(file).shape(), Shape({16, 16, 3}));
    for (size_t kept = 0; kept + 20 < bytes.size(); kept += 7) {
      EXPECT_TRUE(throws([&] { image::decode(bytes.substr(0, kept)); }, {})) << kept;
    }
  }
}

TEST(Encoding, MistakesAreNamed) {
  EXPECT_TRUE(throws([] { image::decode("GIF89a"); }, {"PNG and JPEG", "GIF89a"}));
  EXPECT_TRUE(throws([] { image::decode("", {.channels = 2}); }, {"channels is 2"}));
  EXPECT_TRUE(throws([] { image::encode_jpeg(zeros({2, 2, 4}, DType::kUInt8)); }, {"1 or 3 channels", "[2, 2, 4]"}));
  EXPECT_TRUE(throws([] { image::encode_png(zeros({0, 2, 3}, DType::kUInt8)); }, {"[0, 2, 3]"}));
  EXPECT_TRUE(throws([] { decode_base64(Tensor("a b")); }, {"\"a b\" is not base64"}));
  EXPECT_TRUE(throws([] { parse_tensor(serialize_tensor(1), DType::kFloat32); }, {"int32", "float32"}));
  EXPECT_TRUE(throws([] { parse_tensor("text", DType::kFloat32); }, {"\"text\" is not a tensor"}));
}

TEST(Encoding, AReaderFindsOutTheCompression) {
  const Scratch folder;
  const std::string path = folder.write("a.tfrecord", "");
  TFRecordWriter(path, {Compression::kGzip}).write("one");
  TFRecordReader reader(path);
  EXPECT_EQ(reader.next(), "one");
  EXPECT_EQ(reader.next(), std::nullopt);
}

}  // namespace
}  // namespace reckon
