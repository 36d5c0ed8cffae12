#include "netlist/spice/data_table.hpp"

#include <fmt/format.h>

#include "netlist/spice/analyses.hpp"
#include "netlist/spice/numbers.hpp"

namespace galvo::spice {
namespace {

bool heads_frequencies(Excerpt heading) { return is_one_of(heading, "freq hertz"); }

/// The table's values hold in the whole deck, so no other analysis could have the deck's own. In
/// `.ac`, each row is a step, across which nothing is measured.
void require_alone(Excerpt keyword, const Block& deck) {
  const auto is_other = [&](Excerpt card) {
    const Excerpt word = first_word(card);
    return word.start != keyword.start &&
           (is_one_of(word,
                      ".tran .tran/op .ac .dc .op .noise .tf .pz .hb .pss .sp run tran ac dc op "
                      "noise tf pz sens sp pss") ||
            (is(keyword, ".ac") && is_one_of(word, ".meas .measure .sens .lin")));
  };
  if (std::ranges::any_of(deck.commands, is_other) || std::ranges::any_of(deck.script, is_other)) {
    throw ParseError{keyword.span(),
                     "with a table of several columns, this must be the only analysis",
                     "put it in a deck of its own, or go through the table with .step"};
  }
}

}  // namespace

bool DataTable::take_keyword(Cursor& card) {
  return card.at_setting() && card.take("data") && card.take('=');
}

DataTable::DataTable(Cursor& card, Writer& writer) : writer_(writer), name_(card.word()) {
  const auto found = writer.shared.deck.tables.find(name_.text);
  if (found == writer.shared.deck.tables.end())
    throw ParseError{name_.span(), "there is no table " + quote(name_.text), "add its .data card"};
  text_ = found->second;
  Cursor words(text_);
  while (!words.done() && !is_value(words.peek())) headings_.push_back(words.word());
  cells_ = read_constants(words, writer);
  words.finish("after the names of its columns, a table has only values");
  if (headings_.empty() || cells_.empty() || cells_.size() % width() != 0) {
    throw ParseError{name_.span(),
                     fmt::format("table {} has {} values, which make no whole rows of {} columns",
                                 quote(name_.text), cells_.size(), width()),
                     "name each column, and give it a value in each row"};
  }
}

Term DataTable::row_number() const {
  std::string name = fmt::format("row_of_{}", name_.text);
  std::ranges::replace_if(name, [](char c) { return !is_name_character(c); }, '_');
  return writer_.declare(name, 1);
}

Term DataTable::cell(std::size_t column) const {
  std::vector<Term> points;
  for (std::size_t row = 0; row * width() < cells_.size(); ++row)
    points.insert(points.end(), {static_cast<double>(row + 1), cells_[row * width() + column]});
  return points.size() == 2 ? points.back() : look_up(row_number(), points, name_.span());
}

void DataTable::drive() const {
  for (std::size_t column = 0; column < width(); ++column) {
    const Excerpt heading = headings_[column];
    if (!heads_frequencies(heading) || writer_.block.parameters.contains(heading.text))
      writer_.drive(heading, cell(column));
  }
}

Element DataTable::axis() const {
  std::vector<Term> numbers;
  for (std::size_t row = 0; row * width() < cells_.size(); ++row)
    numbers.emplace_back(static_cast<double>(row + 1));
  return Element("vary", name_.span()).set("name", row_number()).set("values", as_list(numbers));
}

Term DataTable::frequencies() const {
  const auto found = std::ranges::find_if(headings_, heads_frequencies);
  if (found == headings_.end()) {
    throw ParseError{name_.span(), "table " + quote(name_.text) + " has no column of frequencies",
                     "call one FREQ"};
  }
  return width() == 1 ? as_list(cells_) : cell(static_cast<std::size_t>(found - headings_.begin()));
}

void drive_by_tables(Writer& writer) {
  for (const auto* cards : {&writer.block.commands, &writer.block.script}) {
    for (const Excerpt text : *cards) {
      const Excerpt keyword = first_word(text);
      if (!is_one_of(keyword, ".step .dc .ac dc ac")) continue;
      try {
        for (Cursor card(text); !card.done();) {
          if (!DataTable::take_keyword(card)) {
            card.word();
          } else if (const DataTable table(card, writer); table.width() > 1) {
            if (!is(keyword, ".step")) require_alone(keyword, writer.block);
            table.drive();
          }
        }
      } catch (const ParseError& mistake) {
        writer.report().error(mistake);
      }
    }
  }
}

}  // namespace galvo::spice
