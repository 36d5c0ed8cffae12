#pragma once

#include <cstddef>

/// The limits that docs/limits.md states. Input past one is refused before memory is spent on it.
namespace galvo::limits {

constexpr std::size_t parts = 20'000'000;
constexpr std::size_t nesting = 100;  // of elements, instances, includes and brackets
constexpr std::size_t expression_depth = 2'000;
constexpr std::size_t parameter_chain = 500;
constexpr std::size_t chained_depth = 4'000;  // of all the expressions of such a chain
constexpr std::size_t includes = 10'000;
constexpr std::size_t function_calls = 100'000;  // in one formula of a deck
constexpr std::size_t formula_bytes = 50'000'000;
constexpr std::size_t rows = 1'000'000'000;
constexpr std::size_t frequencies = 10'000'000;
constexpr std::size_t breakpoints = 100'000'000;
constexpr std::size_t delays_in_run = 10'000'000;  // the stop time over the shortest delay
constexpr std::size_t loop_terms = 20'000'000;     // of a formulation that is built on a tree
constexpr std::size_t symbolic_parts = 500;
constexpr std::size_t converted_parts = 2'000'000;
constexpr std::size_t algebra_steps = 20'000'000;
constexpr std::size_t algebra_steps_a_part = 1'000;  // on top of those
constexpr std::size_t drawing_steps = 3'000'000;     // ports, over all the tests of planarity
constexpr std::size_t polynomial_terms = 100'000;
constexpr std::size_t solved_terms = 2'000;  // of a polynomial in a solved acceleration
constexpr std::size_t printed_symbols = 3'000'000;
constexpr std::size_t exact_bits = 1'000'000;
constexpr std::size_t modal_stores = 1'000;
constexpr std::size_t modal_unknowns = 50'000;
constexpr std::size_t elimination_steps = 50'000'000;
constexpr std::size_t sweep_points = 1'000'000;
constexpr std::size_t sweep_cells = 50'000'000;
constexpr std::size_t ladder_order = 100;
constexpr std::size_t plotted_curves = 40;
constexpr std::size_t plotted_panels = 12;
constexpr std::size_t drawn_parts = 300;
constexpr std::size_t outlined_parts = 10'000;  // before repeats are folded and instances closed
constexpr long exponent = 10'000;
constexpr std::size_t input_bytes = 2'000'000'000;

}  // namespace galvo::limits
