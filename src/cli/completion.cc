#include "cli/completion.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

namespace reckon::cli {
namespace {

// What may be typed for an option's value or a command's operand.
struct Offer {
  bool paths = false;
  std::string words;  // With spaces between them.
};

struct Option {
  std::string name;  // Without its dashes.
  std::string description;
  std::string value_name;  // Empty for a flag.
  Offer value;
};

struct Command {
  std::string name;  // Empty for `reckon` itself.
  std::vector<Option> options;
  Offer operand;
};

Offer offer_for(const CLI::Option& option) {
  // CLI11 tells what IsMember allows only in the name of the type: "TEXT:{bash,zsh,fish}".
  const std::string type = option.get_type_name();
  if (const size_t open = type.find('{'); open != std::string::npos) {
    std::string words = type.substr(open + 1, type.find('}') - open - 1);
    std::ranges::replace(words, ',', ' ');
    return {.words = words};
  }
  const std::vector<std::string> of_paths = {"BASE", "DIR", "FILE", "JOB", "TABLE"};
  return {.paths = option.get_positional() || std::ranges::count(of_paths, option.get_option_text()) > 0};
}

Command outline(const CLI::App& app) {
  Command command{.name = app.get_parent() == nullptr ? "" : app.get_name()};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_positional()) command.operand = offer_for(*option);
    for (const std::string& name : option->get_lnames()) {
      command.options.push_back({name, option->get_description(), option->get_option_text(), offer_for(*option)});
    }
  }
  return command;
}

std::vector<Command> outline_all(const CLI::App& app) {
  std::vector<Command> commands{outline(app)};
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) {
    commands.push_back(outline(*command));
    names.push_back(command->get_name());
  }
  commands.front().operand.words = fmt::to_string(fmt::join(names, " "));
  return commands;
}

// Any of the shells reads it as one word.
std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '$') result += '\\';
    result += c == '`' ? '\'' : c;
  }
  return result + '"';
}

constexpr std::string_view kBash = R"(_reckon() {{
  local word=$2 previous=$3 command='' words=''
  ((COMP_CWORD == 1)) || command=${{COMP_WORDS[1]}}
  [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  case $command:$previous:$word in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -F _reckon reckon
)";

std::string for_bash(const Command& command) {
  const auto arm = [&](std::string_view pattern, const Offer& offer) {
    return fmt::format("    {}:{}) {} ;;\n", command.name, pattern,
                       offer.paths ? "compopt -o default" : "words=" + in_quotes(offer.words));
  };
  std::string arms;
  std::vector<std::string> names;
  for (const Option& option : command.options) {
    names.push_back("--" + option.name);
    if (!option.value_name.empty()) arms += arm(names.back() + ":*", option.value);
  }
  return arms + arm("*:-*", {.words = fmt::to_string(fmt::join(names, " "))}) + arm("*", command.operand);
}

// It may be sourced, or found on $fpath.
constexpr std::string_view kZsh = R"(#compdef reckon
_reckon() {{
  local command=''
  if ((CURRENT > 2)); then command=$words[2]; shift words; ((CURRENT--)); fi
  case $command in
{}  esac
}}
if [[ $funcstack[1] == _reckon ]]; then _reckon "$@"; else compdef _reckon reckon; fi
)";

std::string for_zsh(const Command& command) {
  const auto action = [](const Offer& offer) { return offer.paths ? "_files" : fmt::format("({})", offer.words); };
  std::string arm = fmt::format("    '{}') _arguments \\\n", command.name);
  for (const auto& [name, description, value_name, value] : command.options) {
    const std::string spec = value_name.empty()
                                 ? fmt::format("--{}[{}]", name, description)
                                 : fmt::format("*--{}=[{}]:{}:{}", name, description, value_name, action(value));
    arm += fmt::format("      {} \\\n", in_quotes(spec));
  }
  return arm + fmt::format("      {} ;;\n", in_quotes("*: :" + action(command.operand)));
}

constexpr std::string_view kFish = R"(function __reckon_command_is
    set -l words (commandline -opc)
    test "$words[2]" = "$argv"
end
{})";

std::string for_fish(const Command& command) {
  const auto action = [](const Offer& offer) { return offer.paths ? "-F" : "-f -a " + in_quotes(offer.words); };
  const std::string start = fmt::format("complete -c reckon -n '__reckon_command_is {}'", command.name);
  std::string lines = fmt::format("{} {}\n", start, action(command.operand));
  for (const auto& [name, description, value_name, value] : command.options) {
    lines += fmt::format("{} -l {} -d {}{}\n", start, name, in_quotes(description),
                         value_name.empty() ? "" : " -r " + action(value));
  }
  return lines;
}

}  // namespace

std::string completion_script(const CLI::App& app, std::string_view shell) {
  const auto each_command = [&](std::string (&write)(const Command&)) {
    std::string text;
    for (const Command& command : outline_all(app)) text += write(command);
    return text;
  };
  if (shell == "bash") return fmt::format(kBash, each_command(for_bash));
  if (shell == "zsh") return fmt::format(kZsh, each_command(for_zsh));
  return fmt::format(kFish, each_command(for_fish));
}

}  // namespace reckon::cli
