// A: LTspice's gates. Each has five inputs, an inverted output, an output and a common node, to
// which the pins that it does not use are joined. An output is a source behind a resistance.

#include <fmt/format.h>

#include <array>

#include "netlist/spice/settings.hpp"

namespace galvo::spice {
namespace {

constexpr std::size_t gate_inputs = 5;
constexpr std::size_t gate_pins = 8;
constexpr std::string_view gate_kinds = "buf inv and or xor schmitt schmtbuf schmtinv srflop dflop";
/// An edge with a rise time ends as an exponential, which is this many times quicker.
constexpr double edge_sharpness = 1e3;

class Gate {
 public:
  Gate(Excerpt name, const std::vector<Excerpt>& words, Cursor& card, Writer& writer)
      : writer_(writer),
        words_(words),
        own_(card, writer),
        name_(name),
        high_(own_.get("vhigh", 1)),
        low_(own_.get("vlow", 0)) {}

  void write() {
    Term level = decide(words_.back());
    if (const Term delay = own_.get("td", 0); !delay.is(0)) level = call("delayed", {level, delay});
    const Term rise = own_.get("trise", 0);
    const Term fall = own_.get("tfall", rise);
    write_output(gate_inputs, "QB", 1 - level, rise, fall);
    write_output(gate_inputs + 1, "Q", level, rise, fall);
    own_.ignore("tripdt");
    own_.finish();
  }

 private:
  [[nodiscard]] Excerpt common() const { return words_[gate_pins - 1]; }
  [[nodiscard]] bool is_used(std::size_t pin) const { return !is(words_[pin], common().text); }
  Term input(std::size_t pin) { return writer_.voltage(words_[pin], common()); }

  /// 1 or 0.
  Term decide(Excerpt kind) {
    if (is_one_of(kind, "schmitt schmtbuf schmtinv")) {
      const Term v = is_used(1) ? writer_.voltage(words_[0], words_[1]) : input(0);
      const Term middle = own_.get("vt", 0.5);
      const Term margin = own_.get("vh", 0);
      if (margin.is(0)) return relate(v, ">", middle);
      return remembered(relate(v, ">", middle + margin), relate(v, "<", middle - margin));
    }
    const Term threshold = own_.get("ref", (high_ + low_) / 2);
    const auto is_high = [&](std::size_t pin) {
      return is_used(pin) ? relate(input(pin), ">", threshold) : Term(0);
    };
    if (is(kind, "srflop"))
      return remembered(relate(is_high(0), "and", relate(input(1), "<=", threshold)), is_high(1));
    if (is(kind, "dflop")) return clocked(is_high(0), is_high(2), is_high(3), is_high(4));
    if (is_one_of(kind, "buf inv")) return is_high(0);
    Term highs;
    double used = 0;
    for (std::size_t pin = 0; pin < gate_inputs; ++pin) {
      highs = highs + is_high(pin);
      used += is_used(pin) ? 1 : 0;
    }
    if (is(kind, "xor")) return relate(relate(highs, ">", 0.5), "and", relate(highs, "<", 1.5));
    return relate(highs, ">", is(kind, "and") ? used - 0.5 : 0.5);
  }

  /// One latch follows the data while the clock is low, and a second follows that while it is high.
  Term clocked(const Term& data, const Term& clock, const Term& preset, const Term& clear) {
    const auto both = [](const Term& a, const Term& b) { return relate(a, "and", b); };
    const auto is_not = [](const Term& x) { return relate(x, "==", 0); };
    const auto latch = [&](const Term& follows, const Term& level, std::string_view role) {
      return remembered(both(is_not(clear), relate(preset, "or", both(follows, level))),
                        relate(clear, "or", both(is_not(preset), both(follows, is_not(level)))),
                        role);
    };
    return latch(clock, relate(latch(is_not(clock), data, "first_"), ">", 0.5), "");
  }

  /// A switch keeps the state, and shorts an ampere while it is set.
  Term remembered(const Term& set, const Term& reset, std::string_view which = {}) {
    const std::string state = fmt::format("{}state", which);
    const std::string node = writer_.part(name_) + "#" + state;
    const Branch cell{writer_.part(name_), node, "0", name_.span()};
    writer_.write(cell.element("current-source", fmt::format("{}bias", which)).set("value", -1));
    writer_.write(cell.element("switch", state)
                      .set("closed", set)
                      .set("opens", reset)
                      .set("closed0", own_.get("ic", 0))
                      .set("on", Term())
                      .set("off", 1));
    return 1 - Term::atom(fmt::format("v({})", node), true);
  }

  /// Follows a level from 0 to 1 at no more than these rates.
  Term ramped(const Term& level, std::string_view role, const Term& rise, const Term& fall) {
    const std::string name = fmt::format("{}.{}", writer_.part(name_), role);
    const Branch store{name, name + "#ramp", "0", name_.span()};
    const Term now = Term::atom(fmt::format("v({})", store.a), true);
    const Term slower = call("max", {rise, fall});
    const auto fastest = [&](const Term& time) {
      return slower / call("max", {time, slower / edge_sharpness});
    };
    writer_.write(store.element("capacitor", "ramp").set("value", slower));
    writer_.write(
        store.element("current-source", "slew")
            .set("value", -clamp(edge_sharpness * (level - now), -fastest(fall), fastest(rise))));
    return now;
  }

  void write_output(std::size_t pin, std::string_view role, Term level, const Term& rise,
                    const Term& fall) {
    const Term usual = own_.get("rout", 1);
    const Term pull_up = own_.get("rhigh", usual);
    const Term pull_down = own_.get("rlow", usual);
    const Term capacitance = own_.get("cout", own_.get("tau", 0) / usual);
    if (!is_used(pin)) return;
    const Term resistance =
        pull_up.text == pull_down.text ? pull_up : pull_down + (pull_up - pull_down) * level;
    if (!rise.is(0) || !fall.is(0)) level = ramped(level, role, rise, fall);
    Branch branch{fmt::format("{}.{}", writer_.part(name_), role), writer_.terminal(words_[pin]),
                  writer_.terminal(common()), name_.span()};
    writer_.add_parallel(branch, "capacitor", "Cout", capacitance * writer_.copies);
    writer_.add_series(branch, "resistor", "Rout", resistance / writer_.copies);
    writer_.write(branch.element("voltage-source").set("value", low_ + (high_ - low_) * level));
  }

  Writer& writer_;
  const std::vector<Excerpt>& words_;  // the pins, and then its kind
  Settings own_;
  Excerpt name_;
  Term high_;
  Term low_;
};

}  // namespace

void write_gate(Excerpt name, Cursor& card, Writer& writer) {
  std::vector<Excerpt> words;
  while (words.size() <= gate_pins && !card.done() && !card.at_setting())
    words.push_back(card.name("a node"));
  if (words.size() > gate_pins && is_one_of(words.back(), gate_kinds))
    return Gate(name, words, card, writer).write();
  throw ParseError{name.span(),
                   "this is a code model or a special function, which is not supported",
                   "of the A cards, galvo has LTspice's BUF, INV, AND, OR, XOR, SCHMITT, "
                   "SRFLOP and DFLOP; write others with B sources"};
}

}  // namespace galvo::spice
