#include "studies/call_syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "expr/binder.hpp"
#include "model/network.hpp"

namespace galvo {
namespace {

constexpr double highest_harmonic = 100'000;

enum class Takes : std::uint8_t { Nothing, Place, Level, Band, Drop, Order };

struct Function {
  std::string_view name;
  MeasureKind kind;
  std::optional<Analysis> analysis = {};  // if it fits only one
  Takes takes = Takes::Nothing;
};

constexpr std::array functions = {
    Function{"max", MeasureKind::Max},
    Function{"min", MeasureKind::Min},
    Function{"swing", MeasureKind::Swing},
    Function{"argmax", MeasureKind::ArgMax},
    Function{"argmin", MeasureKind::ArgMin},
    Function{"mean", MeasureKind::Mean},
    Function{"rms", MeasureKind::Rms},
    Function{"at", MeasureKind::At, {}, Takes::Place},
    Function{"when", MeasureKind::When, {}, Takes::Level},
    Function{"rising", MeasureKind::Rising, {}, Takes::Level},
    Function{"falling", MeasureKind::Falling, {}, Takes::Level},
    Function{"crossing", MeasureKind::Crossing, {}, Takes::Level},
    Function{"area", MeasureKind::Area},
    Function{"slope", MeasureKind::Slope, {}, Takes::Place},
    Function{"final", MeasureKind::Final, Analysis::Transient},
    Function{"overshoot", MeasureKind::Overshoot, Analysis::Transient},
    Function{"rise", MeasureKind::Rise, Analysis::Transient},
    Function{"settling", MeasureKind::Settling, Analysis::Transient, Takes::Band},
    Function{"period", MeasureKind::Period, Analysis::Transient},
    Function{"harmonic", MeasureKind::Harmonic, Analysis::Transient, Takes::Order},
    Function{"harmonic_phase", MeasureKind::HarmonicPhase, Analysis::Transient, Takes::Order},
    Function{"thd", MeasureKind::Thd, Analysis::Transient},
    Function{"peak", MeasureKind::Max, Analysis::Ac},
    Function{"bandwidth", MeasureKind::Bandwidth, Analysis::Ac, Takes::Drop},
    Function{"cutoff", MeasureKind::Cutoff, Analysis::Ac, Takes::Drop},
    Function{"share", MeasureKind::Share, Analysis::Noise},
    Function{"phase_margin", MeasureKind::PhaseMargin, Analysis::Ac},
    Function{"gain_margin", MeasureKind::GainMargin, Analysis::Ac},
    Function{"crossover", MeasureKind::Crossover, Analysis::Ac},
    Function{"steady", MeasureKind::Steady, Analysis::Steady},
    Function{"damping", MeasureKind::Damping, Analysis::Modes},
    Function{"frequency", MeasureKind::Frequency, Analysis::Modes},
};

/// `word(inside)`
struct Written {
  std::string word;
  Excerpt whole;
  Excerpt inside;
};

std::optional<Written> call_at_start(Excerpt text) {
  const std::size_t length = word_length(text.text);
  const auto rest = trim(text.text.substr(length));
  if (length == 0 || !rest.starts_with('(')) return std::nullopt;
  int depth = 0;
  for (std::size_t at = 0; at < rest.size(); ++at) {
    depth += (rest[at] == '(' ? 1 : 0) - (rest[at] == ')' ? 1 : 0);
    if (depth > 0) continue;
    const auto end = static_cast<std::size_t>(rest.data() - text.text.data()) + at + 1;
    return Written{to_lower(text.text.substr(0, length)), text.sub(text.text.substr(0, end)),
                   text.sub(trim(rest.substr(1, at - 1)))};
  }
  throw ParseError{text.sub(rest.substr(0, 1)).span(), "this bracket is never closed", "add a ')'"};
}

const Function* find_function(std::string_view word) {
  const auto* const found = std::ranges::find(functions, word, &Function::name);
  return found == functions.end() ? nullptr : found;
}

std::string usage(const Function& function) {
  if (function.analysis == Analysis::Modes) return fmt::format("write {}()", function.name);
  if (function.kind == MeasureKind::Share) return "write share(noise(PROBE, PART))";
  constexpr std::array<std::string_view, 6> extras = {"", ", 3ms", ", 0.5", ", 2%", ", 3dB", ", 3"};
  return fmt::format(
      "write {}(PROBE{}){}", function.name, extras.at(static_cast<std::size_t>(function.takes)),
      function.analysis == Analysis::Steady ? "" : "; a window goes last, as FROM:TO");
}

Typed constant(Excerpt text, const Place& place, Pool& pool) {
  const Sources none;
  Report ignored(none);
  Curves curves;
  Names names;
  const Syntax syntax = parse_expression(text);
  const Typed value = Binder(pool, curves, names, ignored).bind(syntax, place);
  return value.value.is_constant() ? value : names.signal(syntax);
}

double place_of(Excerpt text, const Call& call) {
  const bool frequency = call.is_spectral();
  double value = constant_in(text, frequency ? "Hz" : "s");
  if (frequency) value = in_hertz(value, Names().unit_of(parse_expression(text)));
  if (value >= 0) return value;
  throw ParseError{text.span(), "this cannot be negative",
                   "a run starts at 0 s, and a band at 0 Hz"};
}

/// A bare number after the probe might be meant as a count of harmonics.
double read_fundamental(Excerpt text, MeasureKind kind) {
  const double frequency = place_of(text, {.analysis = Analysis::Ac});
  if (frequency > 0 && !(kind == MeasureKind::Thd && std::ranges::all_of(text.text, is_digit)))
    return frequency;
  throw ParseError{text.span(), "this is the fundamental's frequency, with its unit",
                   "write 50Hz, say; thd() counts every harmonic, and harmonic() gives each"};
}

/// Notes a number that is measured, and says whether this is one.
bool defers(Excerpt text, MeasuredNumber::Use use, const IsMeasured& is_measured, Call& call) {
  if (text.text.empty() || !is_measured(text)) return false;
  call.measured.push_back({use, text});
  return true;
}

void read_window(Excerpt text, const IsMeasured& is_measured, Call& call) {
  using enum MeasuredNumber::Use;
  const auto ends = split_outside_brackets(text, ":");
  if (ends.size() == 2) {
    if (!ends[0].text.empty() && !defers(ends[0], From, is_measured, call))
      call.from = place_of(ends[0], call);
    if (!ends[1].text.empty() && !defers(ends[1], To, is_measured, call))
      call.to = place_of(ends[1], call);
    if (!call.to || call.from.value_or(0) < *call.to) return;
  }
  throw ParseError{text.span(), "a window goes from a lower place to a higher one",
                   "write FROM:TO, or leave one of them out"};
}

long read_count(Excerpt text) {
  constexpr double most = 1e9;
  const double count = constant_in(text, "1");
  if (count != 0 && count == std::round(count) && std::abs(count) < most) return std::lround(count);
  throw ParseError{text.span(), "the count of a crossing is a whole number",
                   "write 1 for the first, or -1 for the last"};
}

void read_argument(Takes takes, Call& call) {
  const Excerpt text = call.argument;
  if (takes == Takes::Place) call.number = place_of(text, call);
  if (takes == Takes::Band) {
    call.number = text.text.empty() ? 0.02 : constant_in(text, "1");
    if (!(call.number > 0 && call.number < 1))
      throw ParseError{text.span(), "the band is a fraction of the step", "write 5% or 0.05"};
  }
  if (takes == Takes::Order) {
    call.number = constant_in(text, "1");
    const double least = call.kind == MeasureKind::Harmonic ? 0 : 1;
    if (call.number < least || call.number > highest_harmonic ||
        call.number != std::round(call.number)) {
      throw ParseError{
          text.span(),
          fmt::format("a harmonic's number is a whole one, from {} to {}", least, highest_harmonic),
          "1 is the fundamental, whose frequency may follow the number"};
    }
  }
  if (takes == Takes::Drop) {
    call.number = text.text.empty() ? 10 * std::log10(2) : std::abs(constant_in(text, "dB"));
    if (call.number == 0)
      throw ParseError{text.span(), "the drop cannot be zero", "write 3dB, say"};
  }
}

/// Takes in `noise(P)` or `input_noise(P)`, with any parts after P. `signal` becomes P.
void read_noise(Excerpt& signal, Call& call) {
  const auto inner = call_at_start(signal);
  if (!inner || inner->whole.text != signal.text ||
      (inner->word != "noise" && inner->word != "input_noise"))
    return;
  const auto arguments = split_outside_brackets(inner->inside, ",");
  if (arguments.size() > 2 || arguments.back().text.empty()) {
    throw ParseError{signal.span(), inner->word + "() takes a probe, and then at most one part",
                     "for several parts, name a tag or a pattern such as R*"};
  }
  call.analysis = Analysis::Noise;
  call.referred = inner->word == "input_noise";
  if (arguments.size() == 2) call.parts = arguments.back();
  signal = arguments.front();
}

/// A density's unit, or a number in one, without its root of hertz.
std::string_view without_root_hertz(std::string_view text) {
  for (const std::string_view end : {"/√Hz", "/sqrt(Hz)", "/rtHz"}) {
    if (text.ends_with(end)) return text.substr(0, text.size() - end.size());
  }
  return text;
}

}  // namespace

std::vector<Excerpt> find_calls(Excerpt text, const std::vector<std::string>& names) {
  if (std::ranges::count(text.text, '(') > 100)
    throw ParseError{text.span(), "a measure may have at most 100 brackets",
                     "split it into several"};
  std::vector<Excerpt> calls;
  for (std::size_t at = 0; at < text.text.size();) {
    const Excerpt rest = text.sub(text.text.substr(at));
    std::size_t length = std::max<std::size_t>(word_length(rest.text), 1);
    if (const auto call = call_at_start(rest); call && find_function(call->word) != nullptr) {
      length = call->whole.text.size();
      const bool extreme = call->word == "max" || call->word == "min";
      const auto inner = extreme ? find_calls(call->inside, names) : std::vector<Excerpt>();
      const auto arguments = split_outside_brackets(call->inside, ",");
      const bool named = std::ranges::any_of(
          arguments, [&](const Excerpt& each) { return std::ranges::count(names, each.text) > 0; });
      const bool windowed = split_outside_brackets(arguments.back(), ":").size() > 1;
      if (extreme && arguments.size() > 1 && !windowed && (named || !inner.empty())) {
        calls.insert(calls.end(), inner.begin(), inner.end());
      } else {
        calls.push_back(call->whole);
      }
    }
    at += length;
  }
  return calls;
}

Call read_call(Excerpt text, Analysis usual, const IsMeasured& is_measured, Excerpt& signal) {
  const Written written = call_at_start(text).value_or(Written{});
  const Function& function = *find_function(written.word);
  const auto misused = [&](const std::string& why) {
    return ParseError{text.span(), fmt::format("{}() {}", function.name, why), usage(function)};
  };
  Call call{text, function.kind, function.analysis.value_or(usual)};
  if (call.analysis == Analysis::Modes) {
    if (!written.inside.text.empty()) throw misused("is of the whole model, and takes no probe");
    return call;
  }
  auto arguments = split_outside_brackets(written.inside, ",");
  signal = arguments.front();
  if (const auto inner = call_at_start(signal); inner && inner->whole.text == signal.text) {
    if (const auto* const view = std::ranges::find(ac_column_names, inner->word);
        view != ac_column_names.end()) {
      call.view = static_cast<AcColumn>(view - ac_column_names.begin());
      call.analysis = Analysis::Ac;
      signal = inner->inside;
      if (function.analysis.value_or(Analysis::Ac) != Analysis::Ac)
        throw misused("does not apply to a frequency response");
      if (function.takes == Takes::Drop && call.view > AcColumn::Decibels)
        throw misused("is of a magnitude");
    }
  }
  read_noise(signal, call);
  if ((call.analysis == Analysis::Noise || (usual == Analysis::Noise && written.word == "peak")) &&
      function.analysis.value_or(Analysis::Noise) != Analysis::Noise)
    throw misused("does not apply to noise");
  if (call.kind == MeasureKind::Share && call.parts.text.empty()) throw misused("needs a part");
  if (signal.text.empty()) throw misused("needs a probe");
  if (function.takes == Takes::Drop) call.view = AcColumn::Magnitude;
  if (arguments.size() > 1 && call.analysis != Analysis::Steady && function.takes != Takes::Place &&
      split_outside_brackets(arguments.back(), ":").size() > 1) {
    read_window(arguments.back(), is_measured, call);
    arguments.pop_back();
  }
  if (arguments.size() == 3 && seeks_level(call.kind) && call.kind != MeasureKind::When) {
    call.count = read_count(arguments.back());
    arguments.pop_back();
  }
  if ((function.takes == Takes::Order && arguments.size() == 3) ||
      (call.kind == MeasureKind::Thd && arguments.size() == 2)) {
    call.fundamental = read_fundamental(arguments.back(), call.kind);
    arguments.pop_back();
  }
  if (arguments.size() > (function.takes == Takes::Nothing ? 1 : 2))
    throw misused("has too many arguments");
  if (arguments.size() == 2) call.argument = arguments.back();
  if (call.argument.text.empty() &&
      (function.takes == Takes::Place || function.takes == Takes::Level ||
       function.takes == Takes::Order))
    throw misused("needs a second argument");
  if (function.takes == Takes::Order ||
      !defers(call.argument, MeasuredNumber::Use::Argument, is_measured, call))
    read_argument(function.takes, call);
  return call;
}

std::string result_unit(const Call& call, const std::string& unit) {
  switch (call.kind) {
    case MeasureKind::HarmonicPhase: return "deg";
    case MeasureKind::Thd:
    case MeasureKind::Share:
    case MeasureKind::Overshoot: return "%";
    case MeasureKind::Damping: return "";
    case MeasureKind::PhaseMargin: return "deg";
    case MeasureKind::GainMargin: return "dB";
    case MeasureKind::Crossover:
    case MeasureKind::Frequency: return "Hz";
    case MeasureKind::Area:
    case MeasureKind::Slope:
      if (unit.empty() || call.analysis != Analysis::Transient) return "";
      return unit + (call.kind == MeasureKind::Area ? "*s" : "/s");
    case MeasureKind::ArgMax:
    case MeasureKind::ArgMin:
    case MeasureKind::When:
    case MeasureKind::Rising:
    case MeasureKind::Falling:
    case MeasureKind::Crossing:
    case MeasureKind::Rise:
    case MeasureKind::Settling:
    case MeasureKind::Period:
    case MeasureKind::Bandwidth:
    case MeasureKind::Cutoff: return call.is_spectral() ? "Hz" : "s";
    default: return unit;
  }
}

double constant_in(Excerpt text, const std::string& unit, bool difference) {
  if (const auto plain = without_root_hertz(unit); plain != unit)
    return constant_in(text.sub(without_root_hertz(text.text)), std::string(plain), difference);
  if ((unit == "dB" || unit == "?") && to_lower(text.text).ends_with("db"))
    text = text.sub(trim(text.text.substr(0, text.text.size() - 2)));
  const auto readings = unit == "dB" || unit.empty() ? std::vector<Unit>() : read_unit(unit);
  Pool pool;
  const Typed typed =
      constant(text, readings.empty() ? Place() : Place(readings.front().dimension), pool);
  const double value = typed.value.value();
  if (!typed.written() || unit.empty()) return value;
  if (!readings.empty() && readings.front().is_angular() && to_lower(text.text).ends_with("hz")) {
    throw ParseError{text.span(),
                     quote(text.text) + " reads two ways: as turns and as radians a second",
                     "write the speed in rpm, rev/s or rad/s"};
  }
  if (!readings.empty()) {
    const double written_zero = typed.counts_from_ice() ? celsius_zero : 0;
    return (value - (difference ? written_zero : readings.front().zero())) /
           readings.front().size();
  }
  throw ParseError{text.span(), "a plain number is needed here",
                   "write it in the unit that the measure comes out in"};
}

std::string suggest_measure(std::string_view word, Suggestion& suggestion) {
  if (word == "noise" || word == "input_noise")
    return fmt::format("write rms({0}(PROBE)) or at({0}(PROBE), 1k), say", word);
  if (std::ranges::count(ac_column_names, word) > 0)
    return fmt::format("write max({0}(PROBE)) or at({0}(PROBE), 1k), say", word);
  std::string names;
  for (const Function& function : functions) {
    suggestion.consider(function.name);
    names += fmt::format("{}{}", names.empty() ? "" : ", ", function.name);
  }
  return suggestion.help("the measures are " + names);
}

}  // namespace galvo
