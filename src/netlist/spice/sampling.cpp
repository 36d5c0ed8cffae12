#include "netlist/spice/sampling.hpp"

#include <fmt/format.h>

#include "netlist/sample_axis.hpp"
#include "netlist/spice/analyses.hpp"

namespace galvo::spice {
namespace {

/// The `KEY=a, b, c` of some cards.
class Lists {
 public:
  void read(Cursor& card) {
    while (!card.done()) {
      const Excerpt key = card.word();
      items_.insert_or_assign(key.text, take_items(card));
    }
  }

  [[nodiscard]] std::vector<Excerpt> operator[](std::string_view key) const {
    const auto found = items_.find(key);
    return found == items_.end() ? std::vector<Excerpt>() : found->second;
  }

  [[nodiscard]] bool is_on(std::string_view key) const {
    const auto items = (*this)[key];
    return !items.empty() && !is_one_of(items.front(), "false 0");
  }

 private:
  ByName<std::vector<Excerpt>> items_;
};

/// A value that is drawn: its middle, and its standard deviation or else half its range.
struct Distribution {
  Excerpt name;
  bool normal = false;
  Term middle;
  Term width;
};

Lists options_of(std::string_view package, const Writer& writer) {
  Lists options;
  for (const Excerpt text : writer.block.options) {
    Cursor card(text);
    card.word();
    if (card.take(package)) options.read(card);
  }
  return options;
}

std::vector<Distribution> read_distributions(Excerpt keyword, const Lists& given, Writer& writer) {
  const std::vector<Excerpt> names = given["param"];
  std::vector<Distribution> all;
  const auto item = [&](std::string_view key) {
    const auto items = given[key];
    if (items.size() == names.size()) return items[all.size()];
    throw ParseError{keyword.span(), fmt::format("{} needs one item for each PARAM", quote(key)),
                     "list them in the same order"};
  };
  for (const Excerpt name : names) {
    const Excerpt type = item("type");
    const bool bounded = !given["lower_bounds"].empty() || !given["upper_bounds"].empty();
    if (is(type, "uniform")) {
      const Term low = writer.constant(item("lower_bounds"));
      const Term high = writer.constant(item("upper_bounds"));
      all.push_back({name, false, (low + high) / 2, (high - low) / 2});
    } else if (is(type, "normal") && !bounded) {
      const Term mean = writer.constant(item("means"));
      all.push_back({name, true, mean, writer.constant(item("std_deviations"))});
    } else {
      throw ParseError{type.span(), "this distribution is not supported",
                       "write UNIFORM with bounds, or NORMAL with none"};
    }
  }
  return all;
}

}  // namespace

std::vector<Excerpt> write_sampling(Excerpt keyword, Cursor& card, Writer& writer) {
  Translation& shared = writer.shared;
  if (shared.drawing != Drawing::AsWritten)
    throw ParseError{keyword.span(), "the deck is sampled already", "list all values on one card"};
  Lists given;
  given.read(card);
  const Lists options =
      options_of(is(keyword, ".sampling") ? "samples" : "embeddedsamples", writer);
  if (options.is_on("projection_pce") || options.is_on("regression_pce"))
    throw ParseError{keyword.span(), "polynomial chaos is not supported", "give only NUMSAMPLES"};
  if (!options["covmatrix"].empty())
    throw ParseError{keyword.span(), "COVMATRIX is not supported", "draw independent values"};
  const bool by_functions = given.is_on("useexpr");
  const auto counts = options["numsamples"];
  if (counts.size() != 1 || (!by_functions && given["param"].empty()))
    throw misused(keyword, "PARAM=... or USEEXPR=TRUE, and give NUMSAMPLES in its .options");
  const Term count = writer.constant(counts.front());
  const auto distributions =
      by_functions ? std::vector<Distribution>() : read_distributions(keyword, given, writer);

  shared.said.insert("random");  // that only a sweep draws them
  try {
    for (const auto& [name, normal, middle, width] : distributions)
      writer.drive(name, middle + width * writer.draw(name.span(), normal));
  } catch (const ParseError& mistake) {
    writer.report().error(mistake);
  }
  shared.drawing = by_functions ? Drawing::AtEachUse : Drawing::Never;
  // Each sample reads the model again, and would take time to list all the others.
  const Term number = writer.declare(sample_axis, 0);
  const Term listed = choose(relate(number, "==", 0), count, 1);
  writer.write(Element("vary", keyword.span())
                   .set("name", number)
                   .set("from", 1)
                   .set("to", listed)
                   .set("points", listed));
  return options["outputs"];
}

}  // namespace galvo::spice
