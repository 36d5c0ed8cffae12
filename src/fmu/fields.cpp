#include "fmu/fields.hpp"

#include "expr/surface.hpp"

namespace galvo {

GALVO_FIELDS(Surface, axes, knots, smooth)
GALVO_FIELDS(Curve, x, y, period, repeats_backwards, surface, rise)

/// Its constants are structure, since an exponent decides how a law is solved.
void serialise(Archive& archive, Tape& tape) {
  auto& [curves, inputs, registers, constants, code, outputs, junction_operands, integrands] = tape;
  if (archive.reads()) curves = archive.curves;
  archive(inputs, registers, outputs, junction_operands, integrands);
  archive.each(constants, [&](auto& constant) {
    archive(constant.first);
    archive.raw(constant.second);
  });
  archive.each(code, [&](Tape::Instruction& step) {
    auto& [op, result, a, b, c] = step;
    archive(op, result, a, b, c);
  });
}

GALVO_FIELDS(Pair, plus, minus)
GALVO_FIELDS(Stamp, row, column, value)
GALVO_FIELDS(Load, row, value)

void serialise(Archive& archive, Kernel& kernel) {
  // `formulas` serves sensitivities.
  auto& [variables, numbers, modes, rows, entries, values, rounding, tangent, linear,
         jacobian_modes, formulas] = kernel;
  archive(variables, numbers, modes, rows, entries, values, rounding, tangent, linear,
          jacobian_modes);
}

GALVO_FIELDS(Batch, kernel, count, variables, numbers, modes, rows)
GALVO_FIELDS(SparseMap, stamps, rate_stamps, loads, batches)

GALVO_FIELDS(Unknown, of, role, domain, variable, subject, watched_only)
GALVO_FIELDS(Switch, curve, mode, argument, strict, part, strict_below_zero)
GALVO_FIELDS(Relay, mode, set, reset)
GALVO_FIELDS(Complementarity, kind, mode, row, push, excess, speed, restitution)
GALVO_FIELDS(Sampler, mode, clock, row, depth, signal, initial)
GALVO_FIELDS(Delay, mode, argument, output, time, before)
GALVO_FIELDS(Dae::Constraint, row, mode, starts_held, is_cord)
GALVO_FIELDS(Dae::Gimbal, body, nodes, speeds, middle, shares, offset)
GALVO_FIELDS(Assumptions::Entry, part, failure, help)
GALVO_FIELDS(Assumptions, entries, margins)
GALVO_FIELDS(Dae::Gap, unknown, a, b)

void serialise(Archive& archive, Store& store) {
  auto& [part, variable, initial_for_messages, domain, quantity, port] = store;
  archive(part, variable, domain, quantity, port);
}

void serialise(Archive& archive, Dae& dae) {
  // `transfers`, `noise` and `steady` serve other analyses.
  auto& [labels, unknowns, for_run, passive, posed, first_watched, equations, invariants, linkage,
         redundant_constraints, constraints, constraint_rates, gimbals, assumptions, waveforms,
         switches, relays, limits, samplers, sampling, delays, transfers, remembered,
         switched_resistances, settable, first_nonlinear, modes, start, start_modes, start_impulses,
         start_surplus, stores, probes, energy, has_energy, probes_read_totals, noise, input, gaps,
         steady] = dae;
  archive(unknowns, for_run, passive, posed, first_watched, equations, invariants, linkage,
          redundant_constraints, constraints, constraint_rates, gimbals, assumptions, waveforms,
          switches, relays, limits, samplers, sampling, delays, remembered, switched_resistances,
          settable, first_nonlinear, modes, start, start_modes, start_impulses, start_surplus,
          stores, probes, energy, has_energy, probes_read_totals, input, gaps);
}

GALVO_FIELDS(Guard, unknown, sign, level)
GALVO_FIELDS(StepPolynomial, coefficients, degree, centre, scale)

void serialise(Archive& archive, DiscreteState& discrete) {
  auto& [modes, elements] = discrete;
  archive(modes);
  archive.each(elements, [&](DiscreteState::Element& element) {
    auto& [curve, limit, relay, state, guards] = element;
    archive(state, guards);
  });
}

void serialise(Archive& archive, Breakpoints& breakpoints) {
  auto& [pieces, next] = breakpoints;
  archive(next);
  archive.each(pieces, [&](Breakpoints::Piece& piece) {
    auto& [waveform, number, start, end] = piece;
    archive(number, start, end);
  });
}

/// The first five fields, and `stored`, follow from the DAE and the options.
void serialise(Archive& archive, ErrorWeights& weights) {
  auto& [system, rtol, algebraic, least, long_time, last_step, stored, fractions, peaks, recent,
         lasting, seeds, noise, floors, allowed, unscaled, dither] = weights;
  archive(last_step, fractions, peaks, recent, lasting, seeds, noise, floors, allowed, unscaled);
  archive.raw(dither);
}

void serialise(Archive& archive, DelayHistory& history) {
  auto& [lines, arguments, scratch] = history;
  archive.each(lines, [&](DelayHistory::Line& line) {
    auto& [delay, follows_start, pieces, known_until, from, to] = line;
    archive(follows_start, known_until, from, to);
    archive.each(pieces, [&](DelayHistory::Piece& piece) {
      auto& [start, length, path] = piece;
      archive(start, length, path);
    });
  });
}

GALVO_FIELDS(Integrator::Snapshot, time, y, discrete, breakpoints, error_weights, delays)

}  // namespace galvo
