#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/context.hpp"

namespace galvo {

/// The netlist itself, or one instance of a subcircuit.
struct Frame {
  std::string prefix;                                           ///< "S1.", or empty.
  std::vector<std::pair<std::string_view, std::string>> ports;  ///< Each with its node's full name.
  NameOrder order;

  /// The full name of a node that is written here. Ground is "0".
  [[nodiscard]] std::string node(std::string_view name) const;
};

/// The parameters and subcircuits that an element sees. Parameters are evaluated when first used,
/// so their order does not matter.
class Scope : public Names {
 public:
  /// For the content of `element`. `outer` is where the names that it lacks are looked up.
  Scope(Context& context, Netlist::Id element, Scope* outer, const Frame& frame);

  [[nodiscard]] Context& context() const { return context_; }
  [[nodiscard]] const Frame& frame() const { return frame_; }

  /// Makes this one turn of a `repeat`.
  void set_index(std::string_view name, long long value) {
    index_ = name;
    turn_ = value;
  }
  /// Gives a parameter or a signal the value that an instance passes. False if there is none such.
  bool pass(std::string_view name, Excerpt value, Scope& caller);
  /// What the instance has passed for one of its signals, and the scope that this is read in.
  [[nodiscard]] std::optional<std::pair<Excerpt, Scope*>> passed(std::string_view signal) const;

  /// The place in `Network::named` of the signal that `name` means here, if it means one.
  [[nodiscard]] std::optional<std::uint32_t> named_signal(std::string_view name) const;

  /// Whether this netlist or subcircuit itself has such a parameter.
  [[nodiscard]] bool has_own_parameter(std::string_view name) const;

  /// Evaluates every parameter here, to report the mistakes in those that nothing uses.
  void check_parameters();

  /// `text` with each `{...}` replaced by its integer. It may be a view into `storage`.
  /// @throws ParseError
  Excerpt expand(Excerpt text, std::string& storage);
  /// Expands, parses and binds `text`, with `names` in place of this scope's own. @throws
  /// ParseError
  Typed bind(Excerpt text, const Place& place, Names& names);
  /// The same for a value that only gives a part its numbers, and so may follow what a study
  /// varies.
  Typed bind_varying(Excerpt text, const Place& place, Names& names);
  /// The same for something that is true or false.
  Expr condition(Excerpt text, Names& names);
  /// @throws ParseError unless `text` is a constant.
  Typed constant(Excerpt text, const Place& place);
  Typed constant_varying(Excerpt text, const Place& place);
  /// @throws ParseError unless `text` is a constant whole number.
  long long integer(Excerpt text);

  /// The definition, and the scope that it stands in. @throws ParseError
  std::pair<Netlist::Id, Scope*> subcircuit(Excerpt name);
  void suggest_parameters(Suggestion& suggestion) const;

  /// Where the value of a parameter that has been evaluated came from.
  struct Origin {
    std::string name;             ///< In full.
    std::optional<Excerpt> text;  ///< Not set if it is blank.
    Scope* scope;                 ///< That `text` is read in.
    bool local;                   ///< Whether it belongs to an instance or to a turn of a repeat.
    Location where;
    Typed value;
    Expr* formula;  ///< A place to keep its formula.
  };
  /// Nothing for the index of a repeat. The parameter whose formula is `defining` is passed over.
  [[nodiscard]] std::optional<Origin> origin(std::string_view name, const Expr* defining);

  Typed name(const Syntax& name) override;
  [[nodiscard]] bool is_parameter(std::string_view name) const override;
  [[nodiscard]] NameKind kind_of(std::string_view word) override;
  [[nodiscard]] std::optional<Unit> unit_of(const Syntax& syntax) override;
  [[nodiscard]] std::optional<Unit> unit_of(Excerpt text);
  /// Whether `text` is one number with no unit, or the name of one.
  [[nodiscard]] bool is_bare_number(Excerpt text);
  [[nodiscard]] Expr folded(Expr e) const override { return context_.fixed(e); }
  /// The units of all the numbers in `text`, and of the parameters that are such a number.
  [[nodiscard]] std::vector<Unit> units_in(Excerpt text);
  TableFunction table(const Syntax& call, Suggestion& suggestion) override;
  [[nodiscard]] bool is_table(std::string_view name) const override {
    return context_.tables.contains(name);
  }

 private:
  struct Parameter {
    enum class State : std::uint8_t { Waiting, Evaluating, Done, Failed };
    Netlist::Id element = 0;
    Scope* home = nullptr;  // where its default is evaluated
    Excerpt given;          // by an instance or by --set
    Scope* giver = nullptr;
    State state = State::Waiting;
    bool blank = false;
    Typed value;
    Expr formula;
    Dial* dial = nullptr;
  };

  [[nodiscard]] Syntax parse(Excerpt text) const;
  Typed bind(Excerpt text, const Syntax& syntax, const Place& place, Names& names);
  const std::string& reading(Excerpt text, const Syntax& syntax, const Place& place, Names& names);
  [[nodiscard]] bool is_index(std::string_view name) const;
  void apply_override(Parameter& parameter, std::string_view name);
  Parameter* find(std::string_view name);
  void number_parameters(Scope& turn);
  const Typed& evaluate(Parameter& parameter, std::string_view name, Span use);
  Typed definition(Parameter& parameter, std::string_view name);
  /// Visits `syntax`, or what it names if that is a parameter, through any chain of them.
  void follow(const Syntax& syntax, const std::function<void(const Syntax&)>& visit);

  Context& context_;
  const Block& block_;
  Scope* outer_;
  const Frame& frame_;
  bool repeated_;
  std::string_view index_;  // empty unless this is a turn of a repeat
  long long turn_ = 0;
  std::vector<Parameter> parameters_;
  std::vector<std::pair<std::string_view, Excerpt>> passed_signals_;
  Scope* caller_ = nullptr;  // that those are read in
  /// Parameters such as "R{k}" belong to the block around their repeat, and are listed on demand.
  struct Numbered {
    std::map<std::string, Parameter, std::less<>> parameters;
    std::vector<std::unique_ptr<Scope>> turns;
  };
  std::unique_ptr<Numbered> numbered_;
};

/// The counter of a `repeat` and its two ends.
struct Range {
  std::string_view index;
  long long first = 0;
  long long last = -1;
};

/// Reports a mistake, and gives an empty range, if it cannot be read.
[[nodiscard]] Range repeat_range(Netlist::Id element, Scope& scope);

}  // namespace galvo
