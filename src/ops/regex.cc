#include <re2/re2.h>

#include "ops/families.h"
#include "ops/text.h"
#include "reckon/ops/strings.h"

namespace reckon {
namespace {

struct Regex : AttrObject {
  explicit Regex(const Attrs& attrs, std::string_view op = "regex_full_match")
      : compiled(attrs.get<std::string>("pattern"), RE2::Quiet) {
    if (compiled.ok()) return;
    fail("{}: {} is not a regular expression: {}.", op, quote(compiled.pattern()), compiled.error());
  }

  RE2 compiled;
};

struct Replacement : Regex {
  explicit Replacement(const Attrs& attrs)
      : Regex(attrs, "regex_replace"), rewrite(attrs.get<std::string>("rewrite")), global(attrs.get<bool>("global")) {
    const std::string& pattern = compiled.pattern();
    is_plain = !pattern.empty() && pattern.find_first_of("\\^$.|?*+()[]{}") == std::string::npos &&
               rewrite.find('\\') == std::string::npos;
    if (std::string error; !compiled.CheckRewriteString(rewrite, &error)) {
      fail("regex_replace: {} cannot replace {}. {}", quote(rewrite), quote(pattern), error);
    }
  }

  std::string_view operator()(std::string_view text, std::string& buffer) const {
    if (is_plain) return replace_plainly(text, buffer);
    buffer = text;
    global ? RE2::GlobalReplace(&buffer, compiled, rewrite) : RE2::Replace(&buffer, compiled, rewrite);
    return buffer;
  }

  // RE2 takes a hundred nanoseconds or more for each match.
  std::string_view replace_plainly(std::string_view text, std::string& buffer) const {
    const std::string& pattern = compiled.pattern();
    buffer.clear();
    for (size_t at = text.find(pattern); at != std::string_view::npos;
         at = global ? text.find(pattern) : std::string_view::npos) {
      buffer.append(text.substr(0, at)).append(rewrite);
      text.remove_prefix(at + pattern.size());
    }
    return buffer.append(text);
  }

  std::string rewrite;
  bool global;
  bool is_plain;  // Neither the pattern nor the rewrite has a special character.
};

const OpDef kRegexReplace{
    .name = "StaticRegexReplace",
    .prepare = prepare_as<Replacement>,
    .infer = strings_to(DType::kString),
    .kernel = [](KernelArgs& args) { map_strings(args, args.attrs().object<Replacement>(kPrepared)); },
};

const OpDef kRegexFullMatch{
    .name = "StaticRegexFullMatch",
    .prepare = prepare_as<Regex>,
    .infer = strings_to(DType::kBool),
    .kernel =
        [](KernelArgs& args) {
          const RE2& pattern = args.attrs().object<Regex>(kPrepared).compiled;
          measure_strings(args, [&](std::string_view text) { return RE2::FullMatch(text, pattern); });
        },
};

}  // namespace

Tensor regex_replace(const Tensor& strings, std::string_view pattern, std::string_view rewrite,
                     const RegexReplaceOptions& options) {
  return make_op(
      kRegexReplace, {strings},
      {{"pattern", std::string(pattern)}, {"rewrite", std::string(rewrite)}, {"global", options.replace_global}});
}

Tensor regex_full_match(const Tensor& strings, std::string_view pattern) {
  return make_op(kRegexFullMatch, {strings}, {{"pattern", std::string(pattern)}});
}

OpList regex_ops() { return {&kRegexReplace, &kRegexFullMatch}; }

}  // namespace reckon
