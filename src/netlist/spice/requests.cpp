#include "netlist/spice/requests.hpp"

#include "netlist/spice/sampling.hpp"

namespace galvo::spice {
namespace {

constexpr std::string_view output_cards = ".print .plot .probe .probe64 .save";
constexpr std::string_view other_requests =
    ".noise .tf .pz .sens .four .fft .hb .pss .sp .lin .meas .measure .sampling .embeddedsampling";

/// PSpice has switches such as .PROBE/CSDF.
Excerpt keyword_of(Excerpt card) {
  return card.sub(card.text.substr(0, card.text.find_first_of(" /(")));
}

Cursor after_keyword(Excerpt card) {
  Cursor cursor(card);
  cursor.word();
  return cursor;
}

}  // namespace

bool DeckRequests::reads(Excerpt card) {
  return is_one_of(keyword_of(card), output_cards) || is_one_of(keyword_of(card), other_requests);
}

void DeckRequests::read_sampling() {
  for (const Excerpt text : writer_.block.commands) {
    const Excerpt keyword = keyword_of(text);
    if (!is_one_of(keyword, ".sampling .embeddedsampling")) continue;
    try {
      Cursor card = after_keyword(text);
      sampled_outputs_ = write_sampling(keyword, card, writer_);
    } catch (const ParseError& mistake) {
      leave_out(keyword, mistake);
    }
  }
}

void DeckRequests::read_outputs() {
  const auto guarded = [&](Cursor cursor, const auto& read_items) {
    try {
      read_items(cursor);
    } catch (const ParseError& mistake) {
      writer_.report().warning(
          mistake.where, "the rest of this line is skipped: " + mistake.message, mistake.help);
    }
  };
  const auto read_card = [&](Cursor& cursor) { outputs_.read(cursor); };
  for (const Excerpt card : writer_.block.commands) {
    if (is_one_of(keyword_of(card), output_cards)) guarded(after_keyword(card), read_card);
  }
  for (const Excerpt item : sampled_outputs_) guarded(Cursor(item), read_card);
  std::string analysis;
  for (const Excerpt line : writer_.block.script) {
    const Excerpt command = first_word(line);
    if (is_one_of(command, "run op tran ac dc tf pz noise sens sp pss"))
      analysis = is(command, "run") ? "" : to_lower(command.text);
    const bool to_file = is_one_of(command, "gnuplot hardcopy wrdata write");
    if (!to_file && !is_one_of(command, "print plot asciiplot save")) continue;
    guarded(after_keyword(line), [&](Cursor& cursor) {
      if (to_file) cursor.word();
      outputs_.read_script(cursor, is(command, "save") ? "" : analysis);
    });
  }
}

void DeckRequests::add(std::string_view kind, Excerpt keyword, const std::string& setting) {
  if (first_kind_.empty()) first_kind_ = kind;
  const auto is_lin = [](Excerpt card) { return is(first_word(card), ".lin"); };
  if (kind == "ac" && outputs_.list(kind).empty() &&
      std::ranges::any_of(writer_.block.commands, is_lin))
    return;  // it only gives that its frequencies
  Element element = analysis(kind, keyword.span());
  if (const std::string list = outputs_.list(kind); !list.empty()) element.set("outputs", list);
  if (!setting.empty()) element.set("set", setting);
  writer_.write(element);
}

void DeckRequests::add_unrun(Excerpt keyword) { writer_.write(analysis("other", keyword.span())); }

void DeckRequests::leave_out(Excerpt keyword, const ParseError& mistake) {
  writer_.report().warning(mistake.where.start != 0 ? mistake.where : keyword.span(),
                           "this " + to_lower(keyword.text) + " is left out" +
                               (mistake.message.empty() ? "" : ": " + mistake.message),
                           mistake.help);
  add_unrun(keyword);
}

void DeckRequests::read(Excerpt text, std::string_view usual) {
  const Excerpt keyword = keyword_of(text);
  const Excerpt word{keyword.text.substr(keyword.text.starts_with('.') ? 1 : 0)};
  // A line of .control may send its result to a file.
  Cursor card = after_keyword(
      keyword.text.starts_with('.') ? text : text.sub(text.text.substr(0, text.text.find(" >"))));
  try {
    if (is(word, "noise")) measures.set_noise(write_noise(keyword, card, writer_));
    if (is(word, "tf")) write_transfer(keyword, card, writer_);
    if (is(word, "pz")) write_poles(keyword, card, writer_);
    if (is(word, "sens")) write_sensitivity(keyword, card, writer_);
    if (is_one_of(word, "four fourier")) write_fourier(keyword, card, writer_);
    if (is(word, "fft")) write_spectrum(keyword, card, writer_);
    if (is_one_of(word, "hb pss")) write_balance(keyword, card, outputs_.list("hb"), writer_);
    if (is_one_of(word, "sp lin")) write_scattering(keyword, card, writer_);
    if (is_one_of(word, "meas measure")) measures.write(card, usual);
  } catch (const ParseError& mistake) {
    leave_out(keyword, mistake);
  }
}

void DeckRequests::finish() {
  const std::string usual = first_kind_.empty() ? "op" : first_kind_;
  NameSet asked;
  // A measure may stand before its analysis.
  std::vector<Excerpt> cards = writer_.block.commands;
  std::ranges::stable_partition(cards, [](Excerpt card) { return is(first_word(card), ".noise"); });
  for (const Excerpt card : cards) {
    asked.insert(first_word(card).text.substr(1));
    read(card, usual);
  }
  bool repeated = false;  // whether the latest analysis is not the first of its kind
  for (const Excerpt line : writer_.block.script) {
    const Excerpt command = first_word(line);
    if (is_one_of(command, "run tran ac dc noise"))
      repeated = !is(command, "run") && !asked.insert(command.text).second;
    if (repeated && is_one_of(command, "meas fourier")) {
      leave_out(command, {{},
                          "only the first analysis of each kind is measured",
                          "put each in a deck of its own"});
    } else {
      read(line, usual);
    }
  }
  for (const Excerpt keyword : writer_.shared.deck.unrun) add_unrun(keyword);
}

}  // namespace galvo::spice
