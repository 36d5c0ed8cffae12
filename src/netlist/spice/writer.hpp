#pragma once

// Writes the cards of a deck, or of one subcircuit, as elements of a netlist.

#include <functional>

#include "netlist/netlist.hpp"
#include "netlist/spice/deck.hpp"

namespace galvo::spice {

class Writer;

/// A `.subckt` that has been written as a `<subcircuit>`.
struct Definition {
  std::string name;
  std::vector<Excerpt> globals;  ///< The global nodes, which follow its own ports.
  NameSet parameters;
  /// Those that it reads but does not declare, each where it is first read.
  std::vector<Excerpt> inherited;
  bool finished = false;
};

/// What the cards of `.tran` and `.options` mean for the parts.
struct Conditions {
  std::optional<Term> step;
  std::optional<Term> stop;
  Term first_row;  ///< Its time.
  bool from_rest = false;
  bool sweeps_bias = false;  ///< Whether there is a `.dc`.
  bool ramped = false;       ///< LTspice's `startup`.
  Term temperature = 27;     ///< °C
  Term nominal_temperature = 27;
  Span early_reading;              ///< Where the temperature was read before a card had set it.
  Term gmin = 1e-12;               ///< The conductance across a junction, and of an open switch.
  Term node_conductance;           ///< From each node to ground.
  Term node_capacitance;           ///< The same.
  Term coil_resistance;            ///< In series with each inductor.
  Term usual_coil_resistance;      ///< The `Rser` of one that has none, and is not coupled.
  Term leakage_rate;               ///< Each capacitor's conductance over its capacitance.
  std::optional<Term> node_guess;  ///< From `.nodeset all`.
  Term scale = 1;                  ///< Of the lengths on a part's card.
  // Of a MOSFET whose card has none.
  Term channel_length = 1e-4;
  Term channel_width = 1e-4;
  Term drain_area;
  Term source_area;
};

/// A setting of a part or a model that `.step`, `.dc` or `.sens` varies, through a parameter.
struct Varied {
  Excerpt owner;
  Excerpt key;
  std::string parameter;
  std::optional<Term> value;  ///< Unless a sweep gives one, there is none until the card is read.
  bool used = false;
};

/// A K card that names a model.
struct Core {
  Excerpt name;
  Excerpt model;
  std::vector<std::pair<std::string, Term>> windings;  ///< Each part, and its turns.
};

/// How often a random function is drawn.
enum class Drawing : std::uint8_t {
  AsWritten,  ///< Once for each call in each instance.
  AtEachUse,  ///< As in Xyce, also for each use of a `.param` that calls it.
  Never,
};

/// The key of a `Varied` that stands for the main value of R, C, L, V or I.
constexpr std::string_view main_value = "value";

/// What all the writers of one deck share.
struct Translation {
  const Deck& deck;
  Report& report;
  Writer* top = nullptr;
  Conditions conditions;
  /// By block, and by whether it stands for several copies in parallel.
  std::map<std::pair<const Block*, bool>, Definition> definitions;
  Netlist subcircuits;
  NameTable subcircuit_names{NameOrder{true}};
  NameTable spellings{NameOrder{true}};  ///< Of parameters.
  // What the netlist that includes a library has, and how it spells the subcircuits that it uses.
  std::set<std::string, NameOrder> host_parameters{NameOrder{true}};
  std::map<const Block*, std::string> called;
  std::set<std::string_view> said;  ///< The topics of remarks that are made only once.
  std::size_t open_subcircuits = 0;
  std::size_t open_parameters = 0;
  std::size_t open_models = 0;
  std::size_t depth = 0;
  std::size_t integrals = 0;
  std::size_t draws = 0;
  std::size_t unshared_draws = 0;  ///< Those that no parameter keeps for all its uses.
  Drawing drawing = Drawing::AsWritten;
  std::vector<Varied> varied;

  /// Null if none of these spellings of a setting is varied.
  [[nodiscard]] Varied* find_varied(Excerpt owner, std::string_view key);
  /// What stands for a setting whose card gives it this value, or none.
  [[nodiscard]] std::optional<Term> vary(Excerpt owner, std::string_view key,
                                         const std::optional<Term>& given);
  /// How a parameter is named in the netlist.
  [[nodiscard]] std::string spell(std::string_view parameter);
};

/// An element that is being put together.
struct Element {
  Element(std::string_view kind, Span place) : tag(kind), where(place) {}
  Element& set(std::string key, const Term& value);
  Element& set(std::string key, std::string text, Span place = {});

  std::string_view tag;
  Span where;
  std::vector<std::pair<std::string, Term>> attributes;
};

/// The name and the two nodes that most cards start with.
struct Branch {
  std::string name;
  std::string a;
  std::string b;
  Span where;

  [[nodiscard]] Element element(std::string_view tag, std::string_view role = {}) const;
  /// Moves the second end inward, and returns a part for the gap.
  [[nodiscard]] Element insert(std::string_view tag, std::string_view role);
};

/// Holds one node at a voltage, or two that a space separates. The part is named after them.
[[nodiscard]] Element hold(std::string_view prefix, const std::string& nodes, const Term& voltage);

class Writer : public Vocabulary {
 public:
  /// If `scaled`, the block stands for as many copies in parallel as a parameter says.
  Writer(Translation& translation, const Block& source, Netlist& out, bool scaled = false);

  /// Writes all its cards, and reports what is wrong with each.
  void write_block();
  void write(const Element& element);

  Term parameter(Excerpt name) override;
  Term voltage(Excerpt first, Excerpt second) override;
  Term current(Excerpt part, std::string_view terminal) override;
  [[nodiscard]] const Function* function(Excerpt name) const override;
  Term held_integral(const Term& rate, const Term& start) override;
  Term draw(Span where, bool normal) override;
  Term waveform(Excerpt keyword, const std::vector<Term>& values) override;
  Term waveform_in(Excerpt path) override;
  [[nodiscard]] Dialect dialect() const override { return shared.deck.dialect; }
  [[nodiscard]] bool on_b_card() const override { return on_b_card_; }
  [[nodiscard]] bool in_model() const override { return shared.open_models > 0; }
  [[nodiscard]] Report& report() const override { return shared.report; }
  [[nodiscard]] std::size_t& depth() const override { return shared.depth; }

  /// Whether the deck is known to be for one of the two, which share many defaults.
  [[nodiscard]] bool from_pspice_or_ltspice() const {
    return dialect() == Dialect::Pspice || from_ltspice();
  }
  [[nodiscard]] bool is_top() const { return this == shared.top; }
  /// The name of the part that is being written, if that is outside all subcircuits.
  [[nodiscard]] Excerpt part_in_hand() const { return is_top() ? part_in_hand_ : Excerpt{}; }
  /// The model of that name and the block that holds it, or nulls.
  [[nodiscard]] std::pair<const Model*, const Block*> find_model(Excerpt name) const;
  /// Writes what `write` does only where `condition` holds.
  void write_if(const Term& condition, const std::function<void()>& write);
  /// Adds a parameter that no card defines, unless one does.
  Term declare(std::string_view name, const Term& value);
  /// The name that `--set` has for what a card would vary: a parameter, a part, or a setting of a
  /// part or a model, as in `M1:W` or `MODEL(BF)`. The last keeps its own value, unless it has
  /// `start`.
  std::string variable(Excerpt name, const std::optional<Term>& start = {});
  /// Puts a formula in the place of any of those, or of the temperature. @throws ParseError
  void drive(Excerpt name, const Term& value);
  /// Returns the parameter that holds it. @throws ParseError if it has been read already.
  Term set_temperature(const Term& value);
  /// Makes a part's value a parameter of the part's name, if it can be. That is needed where the
  /// value is only a factor in its law, so that setting or sweeping the part keeps the law.
  Term own_value(Excerpt part, const Term& value);
  /// @throws ParseError if the formula reads the time or a signal.
  Term constant(Excerpt formula, const Bindings& bound = {});

  [[nodiscard]] std::string node(Excerpt name);
  /// The same, for a node that a part is joined to.
  [[nodiscard]] std::string terminal(Excerpt name);
  [[nodiscard]] std::string part(Excerpt name);
  /// Reads two nodes.
  [[nodiscard]] Branch branch(Excerpt name, Cursor& card);
  /// If the value is not zero, moves the end of `branch` inward and puts a part in the gap.
  void add_series(Branch& branch, std::string_view tag, std::string_view role, const Term& value);
  /// Lets a controlled voltage source give way to `.nodeset`, if that may name one of its nodes.
  void yield_to_guesses(Branch& source);
  /// If the value is not zero, puts a part across `branch`.
  void add_parallel(const Branch& branch, std::string_view tag, std::string_view role,
                    const Term& value);

  Translation& shared;
  const Block& block;
  Term copies = 1;
  Definition definition;
  /// From `.ic` and `.nodeset`, until their inductors take them.
  ByName<Term> initial_currents;
  ByName<Term> guessed_currents;
  /// From the same, by a node, or by two with a space between them.
  using Voltages = std::map<std::string, Term, NameOrder>;
  Voltages initial_voltages{NameOrder{true}};
  Voltages guessed_voltages{NameOrder{true}};
  NameSet coupled_coils;
  std::deque<Core> cores;
  ByName<Core*> wound_on;  ///< By each word of the core's card.

 private:
  void write_part(Excerpt text);
  void write_conditional_part(Excerpt text);
  /// Whether the branch of `.if` that holds this text of `home` is taken.
  Term is_taken(Excerpt text, const Block& home);
  Term conditional_value(const Setting& setting);
  void write_at_nodes();
  /// A name such as `M1:W` as its owner and its key, which is empty for a part's main value.
  [[nodiscard]] std::pair<Excerpt, Excerpt> split_setting(Excerpt name) const;
  [[nodiscard]] bool has_part(Excerpt name) const;
  /// Returns the parameter that stands for the setting.
  std::string add_varied(Excerpt owner, Excerpt key, const std::optional<Term>& value);
  Term define(const Setting& setting);
  Term global(Excerpt name);
  Term inherit(Excerpt name);
  Term add_parameter(std::string name, const Term& value);

  Netlist& out_;
  std::map<std::string, std::optional<Term>, NameOrder> values_{NameOrder{true}};
  NameTable nodes_{NameOrder{true}};
  NameTable parts_{NameOrder{true}};
  /// Those that parts are joined to, without ground. Kept only if `write_at_nodes` needs them.
  std::set<std::string, NameOrder> terminals_{NameOrder{true}};
  std::map<std::string, Term> integrals_;  // by their arguments
  Excerpt part_in_hand_;
  const Model* chosen_model_ = nullptr;  // among those of one name in the branches of `.if`
  Term condition_ = 1;                   // under which the parts are being written
  bool on_b_card_ = false;
};

/// In ohms, of a port that has no `Z0`.
constexpr double usual_port_impedance = 50;

/// The name of the parameter of a scaled subcircuit.
constexpr std::string_view copies_parameter = "parallel_copies";

// Each of these reads the rest of one kind of card. They throw `ParseError`.
void write_passive(Excerpt name, Cursor& card, Writer& writer);
void write_coupling(Excerpt name, Cursor& card, Writer& writer);
void write_source(Excerpt name, Cursor& card, Writer& writer);
void write_port(Excerpt name, Cursor& card, Writer& writer);
void write_controlled(Excerpt name, Cursor& card, Writer& writer);
void write_behavioural(Excerpt name, Cursor& card, Writer& writer);
void write_diode(Excerpt name, Cursor& card, Writer& writer);
void write_switch(Excerpt name, Cursor& card, Writer& writer);
void write_bipolar(Excerpt name, Cursor& card, Writer& writer);
void write_jfet(Excerpt name, Cursor& card, Writer& writer);
void write_mosfet(Excerpt name, Cursor& card, Writer& writer);
void write_gate(Excerpt name, Cursor& card, Writer& writer);
void write_line(Excerpt name, Cursor& card, Writer& writer);
void write_instance(Excerpt name, Cursor& card, Writer& writer);

/// Writes the block's dot commands, and reports what is wrong with each.
void write_commands(Writer& writer);
/// The same for only those that say what the parts are like, as a library's do.
void write_conditions(Writer& writer);
/// Reads the `.options` of the deck and of the subcircuits that it uses. Returns the temperature,
/// if one is given. @throws ParseError
[[nodiscard]] std::optional<Term> read_options(Writer& writer);
/// Notes the inductors that a K card names.
void find_coupled_coils(Writer& writer);

/// Writes a subcircuit, unless that has been done. `name` is where it is called for. @throws
/// Mistake
const Definition& write_subcircuit(const Block& block, Excerpt name, bool scaled,
                                   Translation& shared);

}  // namespace galvo::spice
