//! A small project with two bugs for scripted tools to find.

use crate::World;

pub const CART: &str = "def total(items):\n    sum = 0\n    for i in range(1, len(items)):\n        sum += items[i].price\n    \
                    return sum / len(items)\n";
pub const SKIP: &str = "range(1, len(items))";
pub const DIVIDE: &str = "sum / len(items)";

pub fn cart() -> World {
    let world = World::with_git();
    world.write("cart.py", CART);
    world
}
