// Declares the types that your own headers are likely to name, at little cost in compile time.
// Only Entity, Traits and the plain query terms are defined.
//
//     void move(inlay::Query<Position, const Velocity> all, inlay::Res<const inlay::Time> time);
#pragma once

#include <inlay/core/entity.hpp>
#include <inlay/core/terms.hpp>
#include <inlay/core/traits.hpp>

namespace inlay {

class World;
class Builder;
class Commands;
class Error;
struct GlobalId;
class Observer;
class Snapshot;
template <class... Terms>
class Query;
template <class T>
class Result;

class Schedule;
struct Random;
struct Time;
template <class T>
class Res;
template <class T>
class Local;
template <class T>
class EventReader;
template <class T>
class EventWriter;
template <class T>
struct Added;
template <class T>
struct Changed;

class Relations;
struct ChildOf;
template <class R>
struct Linked;
template <class R>
struct Unlinked;
template <class R, class... Terms>
struct Via;

template <class Position>
struct Space;
template <class Position, class... Terms>
class Neighbours;
template <class Position>
struct GridSpace;
template <class Position, class... Terms>
class Grid;

class Blueprints;
class Schema;
class Type;

}  // namespace inlay
