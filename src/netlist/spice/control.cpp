// The cards that say which other cards count: `.control`, `.if`, and those that are skipped.

#include <fmt/format.h>

#include "netlist/spice/deck.hpp"

namespace galvo::spice {
namespace {

constexpr std::string_view known_cards =
    ".tran .tran/op .ac .dc .op .step .ic .dcvolt .nodeset .print .plot .probe .probe64 .save "
    ".meas .measure .four .noise .tf .pz .sens .fft .hb .pss .sp .lin .sampling .embeddedsampling";
constexpr std::string_view lacking_analyses = ".disto .mpde .net .mc .wcase .mor .pce .fra";
constexpr std::string_view random_analyses = ".mc .wcase .pce";
/// They would change the circuit, or how it starts.
constexpr std::string_view refused_cards =
    ".alter .del .connect .alias .nodealias .malias .stimulus .stmlib .loadbias "
    ".load .initcond .machine .ferret .scale .external .variation .hdl .osdi .vec .pat .text .endc "
    ".endl";
/// A word that is nearly one of these is a slip, and not a stray line.
constexpr std::string_view misspelt_cards =
    ".param .model .subckt .include .global .options .nodeset .temp .tran .step .ends .func";

constexpr std::string_view script_analyses = "op tran ac dc tf pz noise sens sp pss";
constexpr std::string_view script_outputs =
    "run meas fourier print plot asciiplot gnuplot hardcopy wrdata write save";
constexpr std::string_view script_blocks = "foreach while dowhile repeat if";

bool is_option(Excerpt line) {
  Cursor cursor(line);
  const Excerpt command = cursor.word();
  return is_one_of(command, "option options") ||
         (is(command, "set") && is_one_of(cursor.peek(), "temp tnom gmin scale"));
}

bool is_run(Excerpt line) {
  return is(first_word(line), "run") || is_one_of(first_word(line), script_analyses);
}

bool changes_circuit(Excerpt line) {
  return is_one_of(first_word(line),
                   "alter altermod alterparam source circbyline setcirc mc_source goto") ||
         is_option(line);
}

/// Whether a slip of one key makes one word of the other.
bool is_slip_for(std::string_view word, std::string_view card) {
  const auto [mine, theirs] = std::ranges::mismatch(word, card);
  word = {mine, word.end()};
  card = {theirs, card.end()};
  const auto after = [](std::string_view text, std::size_t count) {
    return text.substr(std::min(count, text.size()));
  };
  const bool swapped = word.size() > 1 && card.size() > 1 && word[0] == card[1] &&
                       word[1] == card[0] && after(word, 2) == after(card, 2);
  return swapped || after(word, 1) == after(card, 1) || word == after(card, 1) ||
         after(word, 1) == card;
}

}  // namespace

void Deck::read_command(Excerpt card, Excerpt keyword) {
  const std::string word = to_lower(keyword.text);
  if (is_one_of(keyword, known_cards) || word.starts_with(".tran/") ||
      word.starts_with(".probe/")) {
    has_nodeset = has_nodeset || word == ".nodeset";
    return open_.back()->commands.push_back(card);
  }
  if (word == ".enddata") return;
  if (Cursor rest(card); rest.take(".data")) {
    const Excerpt name = rest.word();
    tables.insert_or_assign(name.text, rest.rest());
    return;
  }
  if (is_one_of(keyword, refused_cards)) {
    throw ParseError{keyword.span(), quote(keyword.text) + " is not supported",
                     "it may change the result; docs/spice.md lists the cards that are read"};
  }
  for (const auto known : split_list(misspelt_cards)) {
    if (is_slip_for(word, known) || word.starts_with(known))
      throw ParseError{keyword.span(), "there is no card " + quote(keyword.text),
                       "did you mean " + quote(known) + "?"};
  }
  if (Cursor rest(card); rest.take(".preprocess") && rest.take("replaceground")) {
    more_grounds = rest.take("true");
    return;
  }
  const bool analysis = is_one_of(keyword, lacking_analyses);
  if (analysis) unrun.push_back(keyword);
  if (!noted_.insert(keyword.text).second) return;
  report_.note(
      keyword.span(), word + " is skipped",
      is_one_of(keyword, random_analyses)
          ? "'galvo sweep' draws samples, with --tolerance or from the deck's random functions"
      : analysis ? "galvo has no such analysis"
                 : "");
}

/// Keeps the lines that ask for an analysis or an output, as far as they can be obeyed with no
/// other line run. What comes before the first run sets up the circuit, and so cannot be skipped.
void Deck::read_control(std::span<const Excerpt> lines) {
  if (noted_.insert(".control").second)
    report_.note(first_word(lines.front()).span(),
                 "of .control, only the options, analyses and outputs are read");
  Block& block = *open_.back();
  int depth = 0;
  for (std::size_t k = 0; k < lines.size(); ++k) {
    const Excerpt line = lines[k];
    const Excerpt command = first_word(line);
    const bool first = depth == 0 && std::ranges::none_of(block.script, is_run);
    depth += is_one_of(command, script_blocks) ? 1 : is(command, "end") && depth > 0 ? -1 : 0;
    in_degrees = in_degrees || (is(command, "set") && to_lower(line.text).ends_with("degrees"));
    if (first && is_option(line)) {
      block.options.push_back(line);
    } else if (first && is_one_of(command, "alter altermod alterparam")) {
      report_.error(command.span(), "this changes the circuit, but .control is not run",
                    "put the value on its card, and remove this line");
    } else if (changes_circuit(line) || (depth > 0 && is_run(line))) {
      return stop_control(command, lines.subspan(k));
    } else if (depth == 0 && (is_run(line) || is_one_of(command, script_outputs))) {
      block.script.push_back(line);
    }
  }
}

void Deck::stop_control(Excerpt cause, std::span<const Excerpt> rest) {
  const auto run = std::ranges::find_if(rest, is_run);
  if (run == rest.end()) return;
  unrun.push_back(first_word(*run));
  report_.warning(
      cause.span(),
      "from here on, .control needs loops, tests or changes to the circuit, so it is not read",
      "to repeat an analysis with other values, use .step or 'galvo sweep'");
}

void Deck::read_branch(Excerpt keyword, Cursor card) {
  const Condition* outer = branches_.empty() ? nullptr : branches_.back();
  if (!is(keyword, ".if")) {
    if (outer == nullptr || (!outer->holds && !is(keyword, ".endif")))
      throw ParseError{keyword.span(), quote(keyword.text) + " follows no .if", "remove it"};
    branches_.pop_back();
    if (is(keyword, ".endif")) return;
    outer = &conditions_.emplace_back(Condition{outer->test, false, outer->outer});
  }
  branches_.push_back(is(keyword, ".else")
                          ? outer
                          : &conditions_.emplace_back(Condition{card.rest(), true, outer}));
}

void Deck::place_in_branch(Excerpt text) {
  if (!branches_.empty()) placed_.emplace(text.start, branches_.back());
}

const Condition* Deck::condition_of(Excerpt text) const {
  const auto found = placed_.find(text.start);
  return found == placed_.end() ? nullptr : found->second;
}

const Setting* Deck::replaced_by(const Setting& setting) const {
  const auto found = replaced_.find(setting.key.start);
  return found == replaced_.end() ? nullptr : &found->second;
}

}  // namespace galvo::spice
