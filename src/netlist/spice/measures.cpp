// `.meas`, in the language of docs/measures.md. In the result, a parameter or an earlier measure
// stands in braces.

#include <fmt/format.h>

#include <numbers>

#include "netlist/spice/analyses.hpp"
#include "netlist/spice/numbers.hpp"
#include "netlist/spice/outputs.hpp"

namespace galvo::spice {

namespace {

/// They are about the report, or for an optimiser.
constexpr std::string_view report_options =
    "default_val precision print goal weight minval failvalue";

}  // namespace

class Measures::Card {
 public:
  /// With `continuous`, it is taken at every crossing from the one that it names.
  Card(Measures& all, Cursor& card, std::string analysis, Excerpt name, bool continuous)
      : all_(all),
        writer_(all.writer_),
        card_(card),
        analysis_(std::move(analysis)),
        name_(name),
        continuous_(continuous),
        repeats_(continuous && !names_one_place(card)) {}

  void write() {
    if (analysis_ == "noise") find_response();
    const Term value = read();
    card_.finish("docs/deck-analyses.md lists the forms of .meas");
    for (const auto& [name, text] : helpers_) write_measure(name, text);
    write_measure(std::string(name_.text), value);
  }

 private:
  /// A signal, as a measure reads it.
  struct Trace {
    std::string text;
    Term factor = 1;  // from its unit to the deck's
  };
  /// What limits a search.
  struct Limits {
    std::optional<Term> from;
    std::optional<Term> to;
    std::string_view way = "crossing";
    Term count = 1;
    bool counted = false;
    std::map<std::string, Term> levels;  // such as ON and OFF, by their names in lower case
    bool wants_place = false;            // of an extreme, and not its value
  };

  /// In Xyce, `.noise` also gives the response to the AC sources, over its own band.
  void find_response() {
    const std::string text = to_lower(Cursor(card_).rest().text);
    if (text.find("noise") != std::string::npos || is_one_of(card_.peek(), "param eqn")) return;
    for (const Excerpt command : writer_.block.commands) {
      Cursor noise(command);
      if (!noise.take(".noise")) continue;
      static_cast<void>(take_output(noise));
      noise.name("the input source");
      if (!is_one_of(noise.word(), "lin dec oct")) return;
      noise.word();
      band_.from = braced(writer_.constant(noise.word()));
      band_.to = braced(writer_.constant(noise.word()));
      analysis_ = "ac";
      return;
    }
  }

  static bool names_one_place(Cursor card) {
    while (!card.done()) {
      const Excerpt word = card.word();
      card.take('=');
      if (is_one_of(word, "at last") ||
          (is_one_of(word, "rise fall cross") && card.peek().text.starts_with('-')))
        return true;
    }
    return false;
  }

  void write_measure(const std::string& name, const Term& value) {
    all_.analyses_.emplace(name, analysis_);
    writer_.write(Element("measure", name_.span())
                      .set("name", name)
                      .set("for", analysis_)
                      .set("value", value.text));
  }

  Term read() {
    static const ByName<std::string_view> statistics = {
        {"avg", "mean"},      {"rms", "rms"},       {"min", "min"},
        {"max", "max"},       {"pp", "swing"},      {"integ", "area"},
        {"integral", "area"}, {"min_at", "argmin"}, {"max_at", "argmax"}};
    const Excerpt kind = card_.word();
    card_.take('=');
    if (continuous_ && !is_one_of(kind, "when trig find deriv derivative"))
      throw ParseError{kind.span(), "this cannot be taken at every crossing",
                       "write WHEN, FIND, DERIV or TRIG"};
    if (is_one_of(kind, "param eqn")) return arithmetic();
    if (analysis_ == "tran" && is_one_of(kind, "duty freq on_time off_time")) return cycles(kind);
    if (analysis_ == "fft") return of_spectrum(kind);
    if (is(kind, "when")) return place(event());
    if (is(kind, "trig")) {
      of_interval_ = true;
      const Term start = event();
      if (!card_.take("targ")) card_.name("TARG");
      return direction() * (event(start) - start);
    }
    if (is_one_of(kind, "find deriv derivative")) return point(is(kind, "find"));
    const auto found = statistics.find(kind.text);
    if (found == statistics.end())
      throw ParseError{kind.span(), "there is no such kind of measure",
                       "docs/deck-analyses.md lists the forms of .meas"};
    const Trace trace = take_trace();
    const bool extreme = is_one_of(kind, "max min");
    const bool stretches = analysis_ == "tran" && (extreme || is(kind, "pp"));
    Limits limits = read_limits(stretches ? "rfc_level output" : extreme ? "output" : "");
    if (limits.counted && stretches) narrow_to_stretch(trace, limits);
    if (limits.counted && !stretches)
      throw ParseError{kind.span(), "this takes a window, and no count of crossings",
                       "give FROM and TO"};
    if (card_.take("trig")) limits.from = helper("from", event());
    if (card_.take("targ")) limits.to = helper("to", event());
    // LTspice's integral of a noise is its rms, and SPICE's rms of a density has no meaning.
    if (analysis_ == "noise" && is(kind, "rms"))
      throw ParseError{kind.span(), "a density has no rms of its own",
                       "for that of the noise, write INTEG"};
    std::string statistic(analysis_ == "noise" && found->second == "area" ? "rms" : found->second);
    if (limits.wants_place && extreme) statistic.insert(0, "arg");
    const Term value = Term::atom(fmt::format("{}({}{})", statistic, trace.text, window(limits)));
    if (statistic.starts_with("arg")) return place(value);
    return (found->second == "area" ? direction() : 1) * trace.factor * value;
  }

  /// One of the calls of api/run_cycles.hpp.
  Term edge_call(std::string_view function, const std::string& arguments, const Limits& limits) {
    const auto [from, to] = ends_of(limits);
    // The braces keep it from `sweep`, which takes no measure that has them.
    std::string text = fmt::format("{}({}; {{0}} + {}; {})", function, arguments,
                                   from.value_or(0).text, to.value_or(1e300).text);
    for (const auto& other : all_.analyses_) {
      if (text.find(fmt::format("{{{}}}", other.first)) != std::string::npos)
        throw ParseError{name_.span(), "its levels and its window cannot read another measure",
                         "use numbers and parameters"};
    }
    return Term::atom(std::move(text));
  }

  Term cycles(Excerpt kind) {
    const std::string trace = take_trace().text;
    Limits limits = read_limits("on off minval");
    if (limits.counted)
      throw ParseError{kind.span(), "this takes a window, and no count of crossings",
                       "give FROM and TO"};
    const Term slack = limits.levels["minval"];
    const Term on = limits.levels["on"] - slack;
    const Term off = limits.levels["off"] + (is(kind, "duty") ? -slack : slack);
    if (is(kind, "on_time")) return edge_call("on_time", trace + "; " + on.text, limits);
    if (is(kind, "off_time"))
      return edge_call("on_time", fmt::format("-({}); {}", trace, (-off).text), limits);
    return edge_call(is(kind, "duty") ? "duty" : "cycle_rate",
                     fmt::format("{}; {}; {}", trace, on.text, off.text), limits);
  }

  /// Xyce's window from a counted edge to the next. With no level, a rise or a fall starts where
  /// the signal turns, and a crossing is of zero.
  void narrow_to_stretch(const Trace& trace, Limits& limits) {
    const int way = limits.way == "rising" ? 1 : limits.way == "falling" ? -1 : 0;
    const bool turns = way != 0 && !limits.levels.contains("rfc_level");
    const std::string arguments =
        fmt::format("{}; {}; {}; {}", trace.text, way,
                    turns ? "turn" : limits.levels["rfc_level"].text, limits.count.text);
    const Term from = helper("from", edge_call("stretch_from", arguments, limits));
    limits.to = helper("to", edge_call("stretch_to", arguments, limits));
    limits.from = from;
  }

  /// A figure of the last `.fft` of that signal, or one of its lines.
  Term of_spectrum(Excerpt kind) {
    if (!is_one_of(kind, "thd sndr snr enob sfdr find"))
      throw ParseError{kind.span(), "there is no such measure of a spectrum",
                       "write THD, SNDR, SNR, ENOB, SFDR or FIND"};
    const auto [value, view] = read_output(take_output(card_), true, writer_);
    if (!is(kind, "find"))
      return Term::atom(fmt::format("{}({})", to_lower(kind.text), value.text));
    if (!is(card_.peek(), "at")) card_.name("AT");
    return Term::atom(
        fmt::format("{}({}, {})", view.empty() ? "mag" : view, value.text, event().text));
  }

  /// Of the measures that it reads, which must be of one analysis. Xyce's may read signals instead,
  /// at the end of its window.
  Term arithmetic() {
    const Excerpt text = card_.formula();
    for (const auto word : words_of(text)) {
      if (const auto earlier = all_.analyses_.find(std::string(word));
          earlier != all_.analyses_.end())
        analysis_ = earlier->second;
    }
    if (analysis_ != "tran" || !reads_signal(text)) return number(text);
    const Trace trace = trace_of(text);
    return Term::atom(fmt::format("final({}{})", trace.text, window(read_limits())));
  }

  Term point(bool of_value) {
    const Trace trace = take_trace();
    if (analysis_ == "op" && of_value) return Term::atom(fmt::format("steady({})", trace.text));
    const bool fixed = is(card_.peek(), "at");
    if (!fixed && !card_.take("when")) card_.name("AT or WHEN");
    const Term there = fixed ? event() : helper("at", event());
    return (of_value ? 1 : direction()) * trace.factor *
           Term::atom(fmt::format("{}({}, {})", of_value ? "at" : "slope", trace.text, there.text));
  }

  /// `AT=x`, `A=B` or `A VAL=B`, with its limits. `trigger` is the event before a `TARG`.
  Term event(const std::optional<Term>& trigger = {}) {
    if (card_.take("at")) {
      card_.take('=');
      const Term there = distance(number(card_.formula()));
      while (is_one_of(card_.peek(), report_options)) card_.setting();
      if (of_interval_ && is(card_.peek(), "td")) read_limits();  // it holds only for a TARG
      return there;
    }
    const Excerpt item = take_output(card_);
    if (analysis_ == "tran" && card_.take("frac_max")) return share_of_peak(item, trigger);
    card_.take("val");
    if (!card_.take('=') && !is_value(card_.peek()))
      throw ParseError{item.span(), "its level is missing", "write SIGNAL=LEVEL"};
    const Excerpt level = take_output(card_);
    Trace trace = trace_of(item);
    Term target;
    if (reads_signal(level)) {
      const Trace other = trace_of(level);
      if (analysis_ == "ac" || analysis_ == "noise")
        throw ParseError{level.span(), "in frequency, the level must be a number",
                         "measure where the ratio of the two is 1"};
      trace.text = fmt::format("{} - ({})", trace.text, other.text);
    } else {
      target = number(level) / trace.factor;
    }
    const Limits limits = read_limits();
    // For `each`, see api/run_measures.hpp; its braces are as in `edge_call`.
    const std::string count = repeats_ && limits.count.number.value_or(1) > 0
                                  ? fmt::format("each({{0}} + {})", limits.count.text)
                                  : limits.count.text;
    return Term::atom(fmt::format("{}({}, {}, {}{})", limits.way, trace.text, target.text, count,
                                  window(limits)));
  }

  /// Xyce's `FRAC_MAX`: where a signal passes that share of its greatest value. With no count, it
  /// is the first such place after any trigger.
  Term share_of_peak(Excerpt item, const std::optional<Term>& trigger) {
    const std::string trace = trace_of(item).text;
    card_.take('=');
    const Term share = number(card_.formula());
    Limits limits = read_limits();
    if (limits.from || limits.to)
      throw ParseError{item.span(), "FRAC_MAX takes no window", "give the level with VAL"};
    const Term level = share * Term::atom(fmt::format("max({}{})", trace, window(limits)));
    if (trigger && !limits.counted) limits.from = helper("from", *trigger);
    return Term::atom(fmt::format("{}({}, {}, {}{})", limits.way, trace, level.text,
                                  limits.count.text, window(limits)));
  }

  /// `own_keys` are the further settings that this kind of measure has.
  Limits read_limits(std::string_view own_keys = {}) {
    static const ByName<std::string_view> ways = {
        {"rise", "rising"}, {"fall", "falling"}, {"cross", "crossing"}};
    Limits limits;
    // In Xyce, the TD of a TRIG holds for its TARG too.
    std::optional<Term> delay = continuous_ || analysis_ != "tran" ? trigger_delay_ : std::nullopt;
    while ((!card_.done() && is_one_of(card_.peek(), own_keys)) ||
           is_one_of(card_.peek(), "from to td rise fall cross") ||
           is_one_of(card_.peek(), report_options)) {
      const Excerpt key = card_.word();
      card_.take('=');
      if (const auto way = ways.find(key.text); way != ways.end()) {
        limits.way = way->second;
        limits.counted = true;
        limits.count = card_.take("last") ? -1 : number(card_.formula());
      } else if (is_one_of(key, "from to td")) {
        (is(key, "td")   ? delay
         : is(key, "to") ? limits.to
                         : limits.from) = distance(number(card_.formula()));
      } else if (is(key, "output")) {
        limits.wants_place = is_one_of(card_.word(), "time freq sv");
      } else if (is_one_of(key, own_keys)) {
        limits.levels[to_lower(key.text)] = number(card_.formula());
      } else {
        card_.formula();
      }
    }
    if (trigger_delay_ && !delay && writer_.dialect() == Dialect::Unknown)
      writer_.report().warning(
          name_.span(), "the TD of this TRIG does not hold for its TARG, but in Xyce it would",
          "give the TARG a TD of its own");
    if (of_interval_) trigger_delay_ = delay;
    if (delay && (analysis_ == "tran" || of_interval_))
      limits.from = limits.from ? later(*limits.from, *delay) : *delay;
    if (analysis_ == "dc" && limits.from && limits.to) {
      const std::vector ends = {*limits.from, *limits.to};
      limits.from = earlier(ends[0], ends[1]);
      limits.to = later(ends[0], ends[1]);
    }
    return limits;
  }

  // In a window, max() and min() would be read as measures.
  static Term later(const Term& a, const Term& b) { return choose(relate(a, ">", b), a, b); }
  static Term earlier(const Term& a, const Term& b) { return choose(relate(a, "<", b), a, b); }

  /// SPICE measures only the rows that it keeps.
  [[nodiscard]] std::pair<std::optional<Term>, std::optional<Term>> ends_of(const Limits& limits) {
    const Conditions& conditions = writer_.shared.conditions;
    std::optional<Term> from = limits.from;
    std::optional<Term> to = limits.to;
    if (analysis_ == "tran" && !conditions.first_row.is(0))
      from = later(from.value_or(0), braced(conditions.first_row));
    if (analysis_ == "tran" && to && conditions.stop) to = earlier(*to, braced(*conditions.stop));
    if (band_.from) from = later(from.value_or(0), *band_.from);
    if (band_.to) to = earlier(to.value_or(*band_.to), *band_.to);
    if (from) from = later(*from, 0);
    return {from, to};
  }

  [[nodiscard]] std::string window(const Limits& limits) {
    const auto [from, to] = ends_of(limits);
    return from || to ? fmt::format(", {}:{}", from ? from->text : "", to ? to->text : "") : "";
  }

  // A measure of a sweep counts places from its start, in the way that it goes.
  [[nodiscard]] Term direction() const {
    return analysis_ == "dc" ? braced(all_.sweep_.second) : 1;
  }
  [[nodiscard]] Term origin() const { return analysis_ == "dc" ? braced(all_.sweep_.first) : 0; }
  [[nodiscard]] Term distance(const Term& there) const { return direction() * (there - origin()); }
  [[nodiscard]] Term place(const Term& along) const { return origin() + direction() * along; }

  static Term braced(const Term& value) {
    return value.number ? value : Term::atom("{" + value.text + "}");
  }

  /// A measure of its own, for a place that this one needs.
  Term helper(std::string_view role, const Term& along) {
    if (along.number) return along;
    helpers_.emplace_back(fmt::format("{}_{}", name_.text, role), place(along));
    return distance(Term::atom("{" + helpers_.back().first + "}"));
  }

  static std::vector<std::string_view> words_of(Excerpt text) {
    std::vector<std::string_view> words;
    for (const char* first = text.text.begin(); first != text.text.end();) {
      const char* const last = std::find_if_not(first, text.text.end(), is_name_character);
      if (last != first) words.emplace_back(first, last);
      first = last == first ? last + 1 : last;
    }
    return words;
  }

  Term formula(Excerpt text) {
    Bindings bound;
    for (const auto word : words_of(text)) {
      if (const auto earlier = all_.analyses_.find(std::string(word));
          earlier != all_.analyses_.end() && earlier->second == analysis_) {
        bound.emplace_back(word, Term::atom("{" + earlier->first + "}"));
      } else if (writer_.block.parameters.contains(word) || is({word}, "temp")) {
        const Term value = writer_.parameter(text.sub(word));
        bound.emplace_back(word, value.varies ? value : braced(value));
      }
    }
    return translate(text, writer_, bound);
  }

  bool reads_signal(Excerpt text) {
    try {
      return formula(text).varies;
    } catch (const ParseError&) {
      return true;  // it may be a form that only an output has
    }
  }

  Term number(Excerpt text) {
    Term value = formula(text);
    if (!value.varies) return value;
    throw ParseError{text.span(), quote(text.text) + " changes, but a number is needed here",
                     "use numbers, parameters and earlier measures"};
  }

  Trace take_trace() { return trace_of(take_output(card_)); }

  /// The density at the output of `.noise`, or at its input.
  [[nodiscard]] Trace density_of(Excerpt item) const {
    const bool at_input = is_one_of(item, "v(inoise) inoise_spectrum");
    if (!at_input && !is_one_of(item, "v(onoise) onoise_spectrum"))
      throw ParseError{item.span(), quote(item.text) + " is no density of noise",
                       "write V(onoise) or V(inoise)"};
    if (all_.noisy_output_.empty())
      throw ParseError{item.span(), "there is no .noise to measure", "add that card"};
    return {fmt::format("{}noise({})", at_input ? "input_" : "", all_.noisy_output_)};
  }

  Trace trace_of(Excerpt item) {
    if (analysis_ == "noise") return density_of(item);
    const auto [value, view] = read_output(item, analysis_ == "ac", writer_);
    if (!reads_known_names(value, writer_) || (!view.empty() && analysis_ != "ac"))
      throw ParseError{item.span(), quote(item.text) + " is no voltage or current of this analysis",
                       "check its spelling"};
    if (analysis_ != "ac") return {value.text};
    const bool radians =
        view == "phase" && writer_.dialect() == Dialect::Ngspice && !writer_.shared.deck.in_degrees;
    if (view == "phase" && writer_.dialect() == Dialect::Unknown &&
        writer_.shared.said.insert("degrees").second)
      writer_.report().warning(
          item.span(),
          "this phase is in degrees, as in LTspice and Xyce; ngspice would take radians",
          "write its levels in degrees");
    return {fmt::format("{}({})", view.empty() ? "mag" : view, value.text),
            radians ? std::numbers::pi / 180 : 1};
  }

  Measures& all_;
  Writer& writer_;
  Cursor& card_;
  std::string analysis_;
  Excerpt name_;
  bool continuous_;
  bool repeats_;
  bool of_interval_ = false;  // whether it is of a TRIG and a TARG
  std::optional<Term> trigger_delay_;
  Limits band_;  // of `.noise`, if this measures the response there
  std::vector<std::pair<std::string, Term>> helpers_;
};

void Measures::write(Cursor& card, std::string_view usual) {
  const Excerpt first = card.peek();
  if (is_one_of(first, "sp tf"))
    throw ParseError{first.span(), "there are no measures of this kind of result",
                     "measure in TRAN, AC, DC, OP, NOISE or FFT"};
  const bool continuous = is_one_of(first, "tran_cont ac_cont dc_cont noise_cont");
  std::string analysis(usual);
  if (continuous || is_one_of(first, "tran tr ac dc op noise fft"))
    analysis = to_lower(card.word().text.substr(0, first.text.find('_')));
  const Excerpt name = card.word();
  if (analyses_.contains(std::string(name.text)))
    throw ParseError{name.span(), "there is already a measure " + quote(name.text),
                     "give it another name"};
  Card(*this, card, analysis == "tr" ? "tran" : analysis, name, continuous).write();
}

}  // namespace galvo::spice
