#pragma once

// A deck and its libraries, sorted into definitions and elements. Nothing is evaluated yet.

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <span>

#include "base/text.hpp"
#include "netlist/spice/cards.hpp"
#include "netlist/spice/formula.hpp"

namespace galvo::spice {

struct CaselessOrder {
  bool operator()(std::string_view a, std::string_view b) const { return less_ignoring_case(a, b); }
};
template <class Value>
using ByName = std::map<std::string_view, Value, CaselessOrder>;
using NameSet = std::set<std::string_view, CaselessOrder>;

struct Model {
  Excerpt name;
  Excerpt settings;           ///< Its type, and then its parameters.
  std::vector<Model> others;  ///< Of its name, in later branches of `.if`.
};

/// One of the tests that must hold, or fail, for a branch of `.if` to be taken.
struct Condition {
  Excerpt test;
  bool holds = true;
  const Condition* outer = nullptr;
};

/// The deck itself, or a `.subckt`.
struct Block {
  Excerpt name;
  const Block* parent = nullptr;
  std::vector<Excerpt> ports;
  ByName<Setting> parameters;
  ByName<Function> functions;
  ByName<Model> models;
  ByName<const Block*> subcircuits;
  std::vector<Excerpt> elements;
  std::vector<Excerpt> commands;
  std::vector<Excerpt> script;   ///< The lines of `.control` that ask for an analysis or an output.
  std::vector<Excerpt> options;  ///< The cards that set them.
  std::vector<Excerpt> calls;    ///< The names of the subcircuits that it uses.
  std::vector<ParseError> mistakes;  ///< In its definitions; they count only if it is used.

  /// The definition that is seen from here, and the block that holds it. Null if there is none.
  template <class Value>
  [[nodiscard]] std::pair<const Value*, const Block*> find(ByName<Value> Block::* kind,
                                                           std::string_view wanted) const {
    for (const Block* block = this; block != nullptr; block = block->parent) {
      if (const auto found = (block->*kind).find(wanted); found != (block->*kind).end())
        return {&found->second, block};
    }
    return {};
  }
};

/// An `X` card, after its name.
struct Call {
  std::vector<Excerpt> nodes;
  Excerpt subcircuit;
  std::vector<Setting> settings;
  bool has_keyword = false;  ///< Whether `PARAMS:` comes before them.
};
/// @throws ParseError
[[nodiscard]] Call read_call(Cursor& card);

class Deck {
 public:
  Deck(Sources& sources, Report& report) : sources_(sources), report_(report), blocks_(1) {}

  /// Adds a file and all that it includes. Only the main one starts with a title.
  void read(Excerpt text, bool main);

  [[nodiscard]] const Block& top() const { return blocks_.front(); }
  [[nodiscard]] Sources& sources() const { return sources_; }
  [[nodiscard]] bool in_main(Excerpt word) const { return word.start - main_.start < main_.length; }
  /// Why a definition may be missing, and what to do.
  [[nodiscard]] std::string help_for_missing(std::string_view card) const;

  /// Whether a word stands on the card of a part outside all subcircuits.
  [[nodiscard]] bool mentions(std::string_view word) const;
  [[nodiscard]] bool has_conditions() const { return !conditions_.empty(); }
  /// Of a part's card, or of the name in a definition. Null outside `.if`.
  [[nodiscard]] const Condition* condition_of(Excerpt text) const;
  /// What a parameter is where the branch with this definition is not taken. Null if nothing.
  [[nodiscard]] const Setting* replaced_by(const Setting& setting) const;

  Excerpt title;
  NameSet global_nodes;
  ByName<Excerpt> tables;  ///< Of `.data`: the names of the columns, and then the values.
  /// Parameters that some subcircuit declares or some call gives, which may hide a global one.
  NameSet local_parameters;
  NameSet global_parameters;  ///< Those of `.global_param`.
  Dialect dialect = Dialect::Unknown;
  bool has_nodeset = false;
  bool in_degrees = false;     ///< Whether `.control` sets the unit of phases so.
  bool has_bins = false;       ///< Whether a model's name ends in `.1`.
  bool more_grounds = false;   ///< Whether `GND!` and `GROUND` are ground, as Xyce can have it.
  std::vector<Excerpt> unrun;  ///< The analyses that it asks for, and that galvo will not run.

 private:
  struct File {
    std::string blanked;
    std::vector<Excerpt> cards;
  };
  /// How a file is being read.
  struct Visit {
    const File* file;
    std::string_view section;
    bool library = false;  // whether it gives only definitions, which yield to the deck's own
  };

  void read_cards(const Visit& visit);
  void read_card(Excerpt card, const Visit& visit);
  void read_part(Excerpt card, bool ignored);
  void read_command(Excerpt card, Excerpt keyword);
  void read_branch(Excerpt keyword, Cursor card);
  /// Puts a part's card or a definition's name under the open branch of `.if`, if there is one.
  void place_in_branch(Excerpt text);
  void read_control(std::span<const Excerpt> lines);
  void stop_control(Excerpt cause, std::span<const Excerpt> rest);
  void include(Cursor card, bool library);
  void open_subcircuit(Cursor card, const Visit& visit);
  void read_parameters(Cursor card, const Visit& visit, bool global = false);
  void read_function(Cursor& card);
  template <class Value>
  void define(ByName<Value>& known, Excerpt name, Value value, const Visit& visit);
  void mark(Dialect seen) { dialect = std::max(dialect, seen); }

  Sources& sources_;
  Report& report_;
  Span main_;
  std::deque<Block> blocks_;
  std::vector<Block*> open_ = {&blocks_.front()};
  std::deque<File> files_;
  std::map<std::filesystem::path, const File*> known_files_;
  std::vector<Visit> visits_;
  std::size_t includes_ = 0;
  std::set<const char*> from_libraries_;  // the names of the definitions that yield
  std::vector<std::string> missing_;
  NameSet noted_;
  mutable NameSet mentioned_;  // filled when it is first needed
  std::deque<Condition> conditions_;
  std::vector<const Condition*> branches_;  // the open ones, from the outermost
  std::map<Location, const Condition*> placed_;
  std::map<Location, Setting> replaced_;
};

/// The file that a card names. One from another machine is also looked for beside the deck, and
/// in any case of letters. Nothing if it is not there.
[[nodiscard]] std::optional<std::filesystem::path> locate(Excerpt path, const Sources& sources);

}  // namespace galvo::spice
