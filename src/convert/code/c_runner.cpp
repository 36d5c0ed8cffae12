#include "convert/code/c_runner.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

#include "expr/tape.hpp"

namespace galvo::conversion::code {
namespace {

using Row = double*;

/// One of the file's own functions.
struct Formulae {
  std::vector<std::size_t> places;
  std::vector<const double*> sources;
  Tape tape;
  std::unique_ptr<TapeRun> run;

  void write(double* array) {
    for (std::size_t k = 0; k < sources.size(); ++k) *run->input(k) = *sources[k];
    run->run();
    for (std::size_t k = 0; k < places.size(); ++k) array[places[k]] = *run->output(k);
  }
};

}  // namespace

/// It has the fields of the C file's struct, with its sizes as numbers.
struct ProgramRun::Model {
  Model(FlatModel& flat, const Program& program)
      : has(program.has()),
        scheme(program.scheme),
        step(program.step),
        states(static_cast<int>(program.states)),
        unknowns(static_cast<int>(program.unknowns.size())),
        solved(static_cast<int>(program.solved())),
        modes(static_cast<int>(program.modes.size())),
        guards(static_cast<int>(program.guards.size())),
        delays(static_cast<int>(program.delays.size())),
        kept(static_cast<int>(program.history())),
        junctions(static_cast<int>(program.exponents.size())),
        in(program.inputs.size()),
        out(program.outputs.size()) {
    std::map<std::uint32_t, const double*> places = {{flat.pool.symbol(Kind::Time).id(), &t},
                                                     {Program::lead(flat.pool).id(), &lead}};
    const auto keep = [&](const Program::Entry& entry, double& place) {
      places[entry.symbol.id()] = &place;
      return place = flat.folded(entry.start).value();
    };
    for (std::size_t k = 0; k < program.unknowns.size(); ++k) {
      keep(program.unknowns[k], y[k]);
      if (k >= program.first()) sizes.push_back(program.unknowns[k].size);
    }
    for (std::size_t k = 0; k < program.modes.size(); ++k) keep(program.modes[k], mode[k]);
    for (std::size_t k = 0; k < program.inputs.size(); ++k) keep(program.inputs[k], in[k]);
    for (std::size_t k = 0; k < program.delays.size(); ++k) {
      history[k][0] = keep(program.delays[k].entry, delayed[k]);
      lags.push_back(program.delays[k].steps);
    }
    for (const auto* list :
         {&program.equations, &program.jacobian, &program.choose, &program.remember,
          &program.sample, &program.guards, &program.exponents, &program.sent, &program.outputs})
      compile(flat, *list, places);
  }

  void compile(FlatModel& flat, const Program::Assignments& list,
               const std::map<std::uint32_t, const double*>& places) {
    Formulae& function = functions.emplace_back();
    Rewriter in_numbers(uses(Kind::Parameter),
                        [&](Expr e) { return e.is(Kind::Parameter) ? flat.folded(e) : Expr(); });
    std::vector<Expr> values;
    for (const auto& [place, value] : list) {
      function.places.push_back(place);
      values.push_back(in_numbers(value));
    }
    std::vector<Expr> symbols = nodes_of(values);
    std::erase_if(symbols, [](Expr node) { return node.op() != Op::Symbol; });
    for (const Expr symbol : symbols) function.sources.push_back(places.at(symbol.id()));
    function.tape = Tape(symbols, values, flat.network.curves);
    function.run = std::make_unique<TapeRun>(function.tape);
  }

  double* array(int size) {
    return numbers.emplace_back(static_cast<std::size_t>(size) + 1).data();
  }
  Row* matrix(int height, int width) {
    double* const all = array(height * width);
    std::vector<Row>& made = rows.emplace_back();
    for (std::ptrdiff_t i = 0; i <= height; ++i) made.push_back(all + i * width);
    return made.data();
  }

  /// In the order in which they are compiled.
  enum Function : std::uint8_t {
    Equations,
    Jacobian,
    Choose,
    Remember,
    Sample,
    Guards,
    Exponents,
    Sent,
    Outputs
  };

  std::deque<std::vector<double>> numbers;
  std::deque<std::vector<Row>> rows;
  std::deque<Formulae> functions;
  Features has;
  Scheme scheme;
  double step;
  int states, unknowns, solved, modes, guards, delays, kept, junctions;
  std::vector<double> in, out, sizes, lags;

  double t = 0, steps = 0, lead = 0, span = 0;
  double *y = array(unknowns), *f = array(unknowns), *saved = array(unknowns);
  double *first = array(states), *base = array(states), *change = array(solved);
  double *mode = array(modes), *next = array(modes);
  double *guard = array(guards), *before = array(guards), *after = array(guards);
  double *exponent = array(junctions), *last_exponent = array(junctions);
  double *delayed = array(delays), *sent = array(delays);
  Row *history = matrix(delays, kept), *slope = matrix(4, states),
      *jacobian = matrix(solved, solved);
  Row *term = matrix(states, states), *product = matrix(states, states),
      *growth = matrix(states, states);
  std::array<Row*, 3> weight = {matrix(states, states), matrix(states, states),
                                matrix(states, states)};
};

namespace compiled_scheme {

using Model = ProgramRun::Model;
using std::ceil, std::fabs, std::floor, std::fmax, std::fmin, std::fmod, std::isfinite, std::log,
    std::pow;

static void evaluate(Model* self) { self->functions[Model::Equations].write(self->f); }
static void linearise(Model* self) { self->functions[Model::Jacobian].write(self->jacobian[0]); }
static void choose_modes(Model* self) { self->functions[Model::Choose].write(self->next); }
static void remember(Model* self) { self->functions[Model::Remember].write(self->next); }
static void sample(Model* self) { self->functions[Model::Sample].write(self->next); }
static void find_guards(Model* self) { self->functions[Model::Guards].write(self->guard); }
static void find_exponents(Model* self) { self->functions[Model::Exponents].write(self->exponent); }
static void find_sent(Model* self) { self->functions[Model::Sent].write(self->sent); }
static void find_outputs(Model* self) { self->functions[Model::Outputs].write(self->out.data()); }
static int advance(Model* self, double span);
static int settle(Model* self);

// The C file has each of these as a constant.
#define STEP (self->step)
#define INSTANT (instant_share * STEP)
#define TINY (tiny_share * STEP)
#define STATES (self->states)
#define UNKNOWNS (self->unknowns)
#define SOLVED (self->solved)
#define FIRST (UNKNOWNS - SOLVED)
#define MODES (self->modes)
#define GUARDS (self->guards)
#define DELAYS (self->delays)
#define HISTORY (self->kept)
#define JUNCTIONS (self->junctions)
#define SAMPLES (self->has.waveforms ? 3 : 1)
#define SIZES (self->sizes.data())
#define LAGS (self->lags.data())
#define ITERATIONS work::iterations
#define EVENTS work::events
#define REFINEMENTS work::refinements
#define ROUNDS work::rounds
#define PIVOTS work::pivots
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#include "convert/code/scheme.inc"
#pragma GCC diagnostic pop

static int advance(Model* self, double span) {
  if (self->scheme == Scheme::Exact) return advance_by_exponential(self, span);
  return self->has.implicit ? advance_by_implicit_stages(self, span)
                            : advance_by_runge_kutta(self, span);
}

static int settle(Model* self) {
  if (self->has.modes) return settle_by_pivoting(self);
  return self->has.implicit ? settle_by_two_instants(self) : solve(self);
}

}  // namespace compiled_scheme

ProgramRun::ProgramRun(FlatModel& flat, const Program& program)
    : model_(std::make_unique<Model>(flat, program)) {}

ProgramRun::~ProgramRun() = default;

bool ProgramRun::init() { return compiled_scheme::begin(model_.get()) == 0; }

bool ProgramRun::step(std::span<const double> inputs) {
  std::ranges::copy(inputs, model_->in.begin());
  return compiled_scheme::take_step(model_.get()) == 0;
}

std::span<const double> ProgramRun::outputs() const { return model_->out; }

}  // namespace galvo::conversion::code
