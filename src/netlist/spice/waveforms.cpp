#include "netlist/spice/waveforms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "netlist/named_file.hpp"
#include "netlist/spice/numbers.hpp"

namespace galvo::spice {
namespace {

constexpr double never = 1e30;

Term pi() { return Term::atom("pi"); }
Term radians(const Term& degrees) { return degrees * pi() / 180; }
Term sine(const Term& angle) { return angle.is(0) ? angle : call("sin", {angle}); }

/// The time since `delay`, and zero until then.
Term since(const Term& delay) {
  return delay.number <= 0 && delay.number ? Term::time() - delay
                                           : call("max", {Term::time() - delay, 0});
}

/// The waveforms that have a fixed list of arguments.
class Shape {
 public:
  Shape(Excerpt keyword, std::vector<Term> given, Writer& writer)
      : keyword_(keyword),
        writer_(writer),
        conditions_(writer.shared.conditions),
        given_(std::move(given)) {}

  Waveform read() {
    if (is(keyword_, "pulse")) return pulse();
    if (is(keyword_, "exp")) return exponential();
    if (is(keyword_, "am")) return amplitude_modulated();
    return is(keyword_, "sffm") ? modulated() : sinusoid();
  }

 private:
  Waveform pulse() {
    expect("V1 V2 TD TR TF PW PER COUNT");
    const Term low = at(0);
    const Term high = at(1);
    const Term delay = at(2);
    const Term rise = edge(3);
    if (given_.size() < 6)
      return {call("pwl", {Term::time(), delay, low, delay + rise, high}), low};
    const Term fall = edge(4);
    // In ngspice, a width of zero is none given. A fall time says that a triangle is meant.
    const bool unknown = writer_.dialect() == Dialect::Unknown;
    const bool lasts = writer_.dialect() == Dialect::Ngspice || (unknown && at(4).is(0));
    const Term width = lasts ? or_else(5, or_else(6, never)) : at(5);
    if (width.is(0) && unknown) {
      writer_.report().warning(width.where,
                               "this pulse has no width, as in LTspice; ngspice would make it last "
                               "to the end of the run",
                               "write a small width to mean the same in both");
    }
    const Term period = or_else(6, never);
    std::vector<Term> arguments = {low, high, delay, rise, fall, width};
    if (at(6).is(0)) return {call("pulse", arguments), low};
    arguments.push_back(period);
    const Term top = delay + rise;
    const Term train = (period - (rise + width + fall)).number >= 0
                           ? call("pulse", arguments)
                           : call("cycle", {Term::time(), delay, low, top, high, top + width, high,
                                            top + width + fall, low, period});
    if (at(7).is(0)) return {train, low};
    return {choose(relate(Term::time(), "<", delay + or_else(7, never) * period), train, low), low};
  }

  Waveform sinusoid() {
    expect("VO VA FREQ TD THETA PHASE CYCLES");
    const Term frequency = or_fundamental(2);
    const Term age =
        at(6).is(0) ? since(at(3)) : call("min", {since(at(3)), or_else(6, never) / frequency});
    const Term phase = radians(at(5));
    return {at(0) + at(1) * call("exp", {-at(4) * age}) * sine(2 * pi() * frequency * age + phase),
            at(0) + at(1) * sine(phase)};
  }

  Waveform exponential() {
    expect("V1 V2 TD1 TAU1 TD2 TAU2");
    const auto decay = [](const Term& delay, const Term& tau) {
      return call("exp", {-since(delay) / tau});
    };
    const Term second = or_else(4, at(2) + step());
    return {at(0) + (at(1) - at(0)) * (decay(second, or_step(5)) - decay(at(2), or_step(3))),
            at(0)};
  }

  Waveform modulated() {
    expect("VO VA FC MDI FS PHASEC PHASES");
    const auto wave = [&](const Term& t) {
      const Term signal = sine(2 * pi() * or_fundamental(4) * t + radians(at(6)));
      return at(0) +
             at(1) * sine(2 * pi() * or_fundamental(2) * t + radians(at(5)) + at(3) * signal);
    };
    return {wave(Term::time()), wave(0)};
  }

  Waveform amplitude_modulated() {
    expect("VA VO MF FC TD");
    const Term angle = 2 * pi() * since(at(4));
    return {at(0) * (at(1) + sine(or_fundamental(2) * angle)) * sine(at(3) * angle), 0};
  }

  /// Checks the number of the values, and puts in those that are varied by name, as `V1:FREQ` is.
  void expect(std::string_view names) {
    const auto keys = split_list(names);
    if (given_.size() > keys.size()) {
      throw ParseError{
          keyword_.span(),
          fmt::format("{} takes up to {} values, not {}", keyword_.text, keys.size(),
                      given_.size()),
          fmt::format("write {}({}), with each formula in braces", keyword_.text, names)};
    }
    for (std::size_t k = 0; k < keys.size(); ++k) {
      const auto value =
          writer_.shared.vary(writer_.part_in_hand(), keys[k] == "VO" ? "VO V0" : keys[k], at(k));
      if (!value || (value->is(0) && k >= given_.size())) continue;
      given_.resize(std::max(given_.size(), k + 1));
      given_[k] = *value;
    }
  }

  [[nodiscard]] Term at(std::size_t k) const { return k < given_.size() ? given_[k] : 0; }

  [[nodiscard]] Term step() const {
    return conditions_.step.value_or(conditions_.stop.value_or(1e-3) * 1e-9);
  }

  /// LTspice gives an edge of no time a tenth of the time on or off, whichever is shorter.
  [[nodiscard]] Term edge(std::size_t k) const {
    if (!writer_.from_ltspice() || at(5).is(0)) return or_step(k);
    const Term off = at(6) - at(5);
    const Term usual = choose(relate(off, ">", 0), call("min", {at(5), off}), at(5)) / 10;
    return or_else(k, choose(relate(usual, ">", 0), usual, step()));
  }

  /// A time that is zero or left out is the step of `.tran`.
  [[nodiscard]] Term or_step(std::size_t k) const {
    if (at(k).is(0) && !conditions_.step && conditions_.stop) {
      writer_.report().warning(keyword_.span(),
                               "an edge has no time and .tran has no step, so the edge is made "
                               "sharp; LTspice would make it slow",
                               "give each rise and fall its time");
    }
    return or_else(k, step());
  }

  [[nodiscard]] Term or_else(std::size_t k, const Term& usual) const {
    return choose(relate(at(k), "!=", 0), at(k), usual);
  }

  [[nodiscard]] Term or_fundamental(std::size_t k) const {
    if (conditions_.stop) return or_else(k, 1 / *conditions_.stop);
    if (at(k).is(0) && !at(1).is(0))
      writer_.report().warning(keyword_.span(), "with no frequency and no .tran, this is constant",
                               "give its frequency");
    return at(k);
  }

  Excerpt keyword_;
  Writer& writer_;
  const Conditions& conditions_;
  std::vector<Term> given_;
};

class Polyline {
 public:
  Polyline(Excerpt keyword, Writer& writer) : keyword_(keyword), writer_(writer) {}

  Waveform read(Cursor& card) {
    Term delay;
    for (;;) {
      if (card.take("file")) {
        card.take('=');
        read_file(card.name("the file's path"));
      } else if (card.take("repeat")) {
        read_repeat(card);
      } else if (at_argument(card)) {
        read_points(card, 0);
      } else if (card.at_setting() && is_one_of(card.peek(), "r td")) {
        const Setting setting = card.setting();
        const Term value = writer_.constant(setting.value);
        if (is(setting.key, "td")) delay = value;
        if (is(setting.key, "r") && !value.is(-1)) repeat_from(value);
      } else {
        break;
      }
    }
    if (points_.empty()) {
      card.finish("PWL takes points, FILE=, REPEAT, R= and TD=");
      throw unpaired();
    }
    const Term t = Term::time() - delay;
    const auto through = [&](std::string_view function, std::size_t first) {
      std::vector<Term> arguments = {t};
      arguments.insert(arguments.end(), points_.begin() + static_cast<std::ptrdiff_t>(first),
                       points_.end());
      if (function == "cycle") arguments.push_back(last_time() - points_[first]);
      return call(function, arguments);
    };
    Term value = through(repeated_ ? "cycle" : "pwl", repeated_.value_or(0));
    if (repeated_ && *repeated_ > 0)
      value = choose(relate(t, "<", points_[*repeated_]), through("pwl", 0), value);
    // A jump at the first point comes after the operating point.
    if (points_.size() > 2 && (points_[0].text == points_[2].text || !points_[2].number))
      value = choose(relate(t, ">", points_[0]), value, points_[1]);
    return {value, points_[1]};
  }

  void read_file(Excerpt path) {
    Sources& sources = writer_.shared.deck.sources();
    const auto file = locate(path, sources).value_or(resolve_path(path, sources));
    std::string storage;
    for (const Excerpt line : split_cards(add_file(file, path.span(), sources), storage)) {
      Cursor row(line);
      read_points(row, 0);
      row.finish("each row is a time and a value");
    }
  }

 private:
  [[nodiscard]] ParseError unpaired() const {
    return {keyword_.span(), "the values of PWL must come in pairs",
            "write PWL(T1 V1 T2 V2 ...), with each formula in braces"};
  }

  [[nodiscard]] Term last_time() const { return points_.empty() ? 0 : points_[points_.size() - 2]; }

  void read_points(Cursor& card, const Term& origin) {
    while (at_argument(card)) {
      const Excerpt time = card.word();
      if (!at_argument(card)) throw unpaired();
      // LTspice counts a time with a plus sign from the one before.
      const bool relative = time.text.starts_with('+') && writer_.from_ltspice();
      if (time.text.starts_with('+') && !relative && !last_time().is(0)) {
        throw ParseError{time.span(),
                         "LTspice counts this time from the one before, and ngspice from 0",
                         "write the time from 0, with no plus sign"};
      }
      points_.push_back((relative ? last_time() : origin) + writer_.constant(time));
      points_.push_back(writer_.constant(card.word()));
    }
  }

  /// `REPEAT FOR n ... ENDREPEAT`, or `REPEAT FOREVER`.
  void read_repeat(Cursor& card) {
    const bool forever = card.take("forever");
    card.take("for");
    const auto count = forever ? 1.0 : writer_.constant(card.word()).number;
    if (count.value_or(0) < 1)
      throw ParseError{keyword_.span(), "REPEAT needs a plain number, of 1 or more",
                       "or write REPEAT FOREVER"};
    const Cursor start = card;
    const Term origin = last_time();
    const std::size_t first = points_.size();
    for (long turn = 0; static_cast<double>(turn) < count.value_or(1); ++turn) {
      card = start;
      read_points(card, last_time());
      if (points_.size() == first || points_.size() > limits::function_calls) {
        throw ParseError{
            keyword_.span(),
            fmt::format("REPEAT needs from 2 to {} values in all", limits::function_calls),
            "write REPEAT FOREVER (T1 V1 T2 V2 ...) ENDREPEAT"};
      }
    }
    card.take("endrepeat");
    if (!forever) return;
    repeated_ = first;
    if (points_[first].text != origin.text) {
      const Term level = points_.back();
      points_.insert(points_.begin() + static_cast<std::ptrdiff_t>(first), {origin, level});
    }
  }

  void repeat_from(const Term& time) {
    for (std::size_t k = 0; k + 2 < points_.size() && !repeated_; k += 2) {
      if (points_[k].text == time.text) repeated_ = k;
    }
    if (repeated_) return;
    throw ParseError{time.where, "R must be the time of one of the points before the last",
                     "write it as that time is written"};
  }

  Excerpt keyword_;
  Writer& writer_;
  std::vector<Term> points_;
  std::optional<std::size_t> repeated_;  // the place of the first time that repeats
};

}  // namespace

bool is_waveform(Excerpt word) { return is_one_of(word, "pulse sin sine exp sffm am pwl"); }

bool at_argument(Cursor card) {
  if (card.done() || card.at_setting()) return false;
  const Excerpt word = card.peek();
  return is_value(word) ||
         !(is_waveform(word) ||
           is_one_of(word,
                     "dc ac distof1 distof2 trnoise trrandom file repeat endrepeat load tbl "
                     "table step stimulus trigger portnum z0 external"));
}

Waveform read_waveform(Cursor& card, Writer& writer) {
  const Excerpt keyword = card.word();
  card.take('=');
  if (is(keyword, "pwl")) return Polyline(keyword, writer).read(card);
  std::vector<Term> values;
  while (at_argument(card)) values.push_back(writer.constant(card.word()));
  return Shape(keyword, std::move(values), writer).read();
}

Term Writer::waveform(Excerpt keyword, const std::vector<Term>& values) {
  if (std::ranges::any_of(values, &Term::varies)) {
    throw ParseError{keyword.span(), "a value of this waveform changes, but constants are needed",
                     "use only numbers and parameters"};
  }
  return Shape(keyword, values, *this).read().value;
}

Term Writer::waveform_in(Excerpt path) {
  Polyline line(path, *this);
  line.read_file(path);
  Cursor nothing_more(Excerpt{});
  return line.read(nothing_more).value;
}

}  // namespace galvo::spice
