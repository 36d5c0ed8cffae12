#include "netlist/spice/responses.hpp"

#include <cmath>
#include <numbers>

namespace galvo::spice {
namespace {

/// LTspice's settings for the Fourier transform that it runs such a source by.
constexpr std::string_view transform_settings = "window nfft mtol";

Term read_input(Cursor& card, Writer& writer) {
  if (card.peek().text.starts_with('{') || card.peek().text.starts_with('\''))
    return translate(card.word(), writer);
  const Excerpt first = card.name("a controlling node");
  return writer.voltage(first, card.name("a controlling node"));
}

/// HSPICE's coefficients, in rising powers of s, up to a '/'.
Term read_polynomial(Cursor& card, Writer& writer) {
  Term sum;
  for (double power = 0; !card.done() && !card.at_setting() && !card.take('/'); ++power) {
    Excerpt word = card.peek();
    const std::size_t slash =
        word.text.starts_with('{') ? std::string_view::npos : word.text.find('/');
    if (slash == std::string_view::npos) {
      card.word();
    } else {
      const Excerpt rest = card.rest();
      card = Cursor(rest.sub(rest.text.substr(rest.text.find('/'))));
      word = word.sub(word.text.substr(0, slash));
    }
    sum = sum + writer.constant(word) * raised(Term::frequency(), power);
  }
  return sum;
}

/// What the three numbers of a row are.
struct RowForm {
  bool decibels = true;
  bool degrees = true;
  bool cartesian = false;
};

RowForm read_row_form(Cursor& card) {
  RowForm form;
  while (is_one_of(card.peek(), "mag db deg rad r_i")) {
    const Excerpt word = card.word();
    if (is_one_of(word, "mag db")) form.decibels = is(word, "db");
    if (is_one_of(word, "deg rad")) form.degrees = is(word, "deg");
    if (is(word, "r_i")) form.cartesian = true;
  }
  return form;
}

/// As in PSpice, the gain in dB and the phase are straight lines in the frequency, and level beyond
/// the first and the last row.
Term read_frequency_table(Excerpt keyword, Cursor& card, Writer& writer) {
  using std::numbers::pi;
  constexpr double least_gain = 1e-30;  // so that it has a logarithm
  const RowForm form = read_row_form(card);
  std::vector<Term> numbers;
  while (!card.done() && !card.at_setting()) numbers.push_back(writer.constant(card.word()));
  if (numbers.empty() || numbers.size() % 3 != 0) {
    throw ParseError{keyword.span(), "the rows of this table must have three numbers each",
                     "write (frequency, dB, degrees) for each"};
  }
  std::vector<Term> gains;
  std::vector<Term> phases;
  for (std::size_t k = 0; k < numbers.size(); k += 3) {
    const Term& a = numbers[k + 1];
    const Term& b = numbers[k + 2];
    const Term size = form.cartesian ? call("sqrt", {a * a + b * b}) : a;
    const Term gain = form.decibels && !form.cartesian ? a * (std::numbers::ln10 / 20)
                                                       : logarithm(call("max", {size, least_gain}));
    Term phase = form.cartesian ? call("atan2", {b, a}) : form.degrees ? b * (pi / 180) : b;
    if (form.cartesian && a.number && b.number) {  // the shorter way round from the row before
      const double last = phases.empty() ? 0 : phases.back().number.value_or(0);
      phase = last + std::remainder(std::atan2(*b.number, *a.number) - last, 2 * pi);
    }
    gains.insert(gains.end(), {2 * pi * numbers[k], gain});
    phases.insert(phases.end(), {2 * pi * numbers[k], phase});
  }
  const Term s = Term::frequency();
  const Term rate = magnitude(s);
  const Term phase = look_up(rate, phases, keyword.span());
  const Term j = s / (rate + least_gain);
  return call("exp", {look_up(rate, gains, keyword.span())}) *
         (call("cos", {phase}) + j * call("sin", {phase}));
}

/// Takes the settings that come next, for as long as they are among `keys`.
Settings read_some(Cursor& card, std::string_view keys, Writer& writer) {
  Settings settings(writer);
  while (card.at_setting() && is_one_of(card.peek(), keys)) settings.read_one(card);
  return settings;
}

}  // namespace

bool is_frequency_response(Excerpt word) { return is_one_of(word, "laplace freq delay chebyshev"); }

Term read_frequency_response(Cursor& card, Writer& writer, std::optional<Term> control) {
  const Excerpt keyword = card.word();
  if (is(keyword, "chebyshev")) {
    throw ParseError{keyword.span(), quote(keyword.text) + " is not supported",
                     "write its function with LAPLACE, or make the filter with 'galvo ladder'"};
  }
  card.take('=');
  const bool by_nodes = !control && card.peek().text.find_first_of("{'") != 0;
  const Term input = control ? *control : read_input(card, writer);
  card.take('=');
  if (is(keyword, "delay")) {
    const auto delay = read_some(card, "td", writer).find("td");
    if (!delay) throw ParseError{keyword.span(), "it needs its time", "add TD=VALUE"};
    return call("delayed", {input, *delay});
  }
  if (is(keyword, "freq")) {
    const Term table = read_frequency_table(keyword, card, writer);
    return call(
        "laplace",
        {call("delayed", {input, read_some(card, "delay", writer).get("delay", 0)}), table});
  }
  if (by_nodes) {
    const Term above = read_polynomial(card, writer);
    const Term below = read_polynomial(card, writer);
    if (below.is(0))
      throw ParseError{keyword.span(), "it needs a denominator",
                       "write k0 k1 ... / d0 d1 ..., or LAPLACE {INPUT} = {H}"};
    return call("laplace", {input, above / below});
  }
  const Term gain = translate(card.formula(), writer, {{"s", Term::frequency()}});
  read_some(card, transform_settings, writer);
  return call("laplace", {input, gain});
}

Term filtered(const Term& value, Settings& settings) {
  const auto gain = settings.find("laplace", {{"s", Term::frequency()}});
  if (!gain) return value;
  settings.ignore(transform_settings);
  return call("laplace", {value, *gain});
}

}  // namespace galvo::spice
