// From a card's first letter to what writes it, under the branches of `.if`.

#include <fmt/format.h>

#include <utility>

#include "netlist/spice/writer.hpp"

namespace galvo::spice {
namespace {

[[noreturn]] void refuse(Excerpt name, Cursor& /*card*/, Writer& /*writer*/) {
  static const std::map<char, std::string_view> kinds = {
      {'n', "a compact model in Verilog-A, or a digital input"},

      {'u', "a digital gate or an RC line"},
      {'y', "one of Xyce's own devices, or a line of ngspice's"},
      {'z', "a MESFET or an IGBT"}};
  const auto kind = kinds.find(to_lower(name.text).front());
  if (kind == kinds.end()) {
    throw ParseError{
        name.span(), "no supported element starts with this character",
        "start a comment with '*', and a continuation with '+'; docs/spice.md lists the "
        "elements"};
  }
  throw ParseError{
      name.span(), fmt::format("this is {}, which is not supported", kind->second),
      "stand other parts in for it, or use a full SPICE; if it is a comment, start it with '*'"};
}

auto writer_of(char letter) {
  switch (letter | 0x20) {
    case 'r':
    case 'c':
    case 'l': return write_passive;
    case 'k': return write_coupling;
    case 'v':
    case 'i': return write_source;
    case 'p': return write_port;
    case 'e':
    case 'f':
    case 'g':
    case 'h': return write_controlled;
    case 'b': return write_behavioural;
    case 'd': return write_diode;
    case 's':
    case 'w': return write_switch;
    case 'q': return write_bipolar;
    case 'j': return write_jfet;
    case 'm': return write_mosfet;
    case 'a': return write_gate;
    case 'o':
    case 't': return write_line;
    case 'x': return write_instance;
    default: return refuse;
  }
}

}  // namespace

void Writer::write_part(Excerpt text) {
  Cursor card(text);
  Excerpt name = first_word(text);
  try {
    if (!card.at_setting()) name = card.name("the part's name");
    if (name.text.empty()) refuse(text, card, *this);
    card = Cursor(
        text.sub(text.text.substr(static_cast<std::size_t>(name.text.end() - text.text.begin()))));
    card.take('=');  // which is only a separator to SPICE
    on_b_card_ = name.text.find_first_of("bB") == 0;
    part_in_hand_ = name;
    writer_of(name.text.front())(name, card, *this);
  } catch (const ParseError& mistake) {
    report().error(mistake.where.start != 0 ? mistake.where : name.span(),
                   quote(name.text) + ": " + mistake.message, mistake.help);
  }
}

std::pair<const Model*, const Block*> Writer::find_model(Excerpt name) const {
  auto found = block.find(&Block::models, name.text);
  // The first bin of a model that is split by size says of which level it is.
  if (found.first == nullptr && shared.deck.has_bins)
    found = block.find(&Block::models, std::string(name.text) + ".1");
  if (found.first != nullptr && chosen_model_ != nullptr && is(name, chosen_model_->name.text))
    found.first = chosen_model_;
  return found;
}

Term Writer::is_taken(Excerpt text, const Block& home) {
  Writer& owner = home.parent == nullptr ? *shared.top : *this;
  Term all = relate(1, "==", 1);
  for (const Condition* each = shared.deck.condition_of(text); each != nullptr;
       each = each->outer) {
    const Term test = truth(owner.constant(each->test));
    all = relate(each->holds ? test : relate(test, "==", 0), "and", all);
  }
  // A subcircuit's own parameters must not hide those that the condition reads.
  return &owner == this || all.number
             ? all
             : truth(owner.declare(fmt::format("if_{}", text.start), choose(all, 1, 0)));
}

void Writer::write_if(const Term& condition, const std::function<void()>& write) {
  const Term outer = std::exchange(condition_, relate(truth(condition_), "and", condition));
  if (!condition_.is(0)) write();
  condition_ = outer;
}

/// A part whose model has one definition in each branch is written once for each.
void Writer::write_conditional_part(Excerpt text) {
  if (!shared.deck.has_conditions()) return write_part(text);
  std::pair<const Model*, const Block*> named;
  for (const auto word : split_list(text.text)) {
    if (const auto found = find_model({word});
        found.first != nullptr && !found.first->others.empty())
      named = found;
  }
  try {
    Term left = is_taken(text, block);
    for (std::size_t k = 0; named.first != nullptr && k < named.first->others.size(); ++k) {
      chosen_model_ = k == 0 ? named.first : &named.first->others[k - 1];
      const Term taken = is_taken(chosen_model_->name, *named.second);
      write_if(relate(left, "and", taken), [&] { write_part(text); });
      left = relate(left, "and", relate(taken, "==", 0));
    }
    if (named.first != nullptr) chosen_model_ = &named.first->others.back();
    write_if(left, [&] { write_part(text); });
  } catch (const ParseError& mistake) {
    report().error(mistake);
  }
  chosen_model_ = nullptr;
}

/// Where its branch is not taken, a parameter has the value that it was given before.
Term Writer::conditional_value(const Setting& setting) {
  const Term value = translate(setting.value, *this);
  const Setting* const earlier = shared.deck.replaced_by(setting);
  return earlier == nullptr
             ? value
             : choose(is_taken(setting.key, block), value, conditional_value(*earlier));
}

}  // namespace galvo::spice
