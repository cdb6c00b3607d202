//! Adds to a script's bytecode the three checks that Luau has no setting for.
//!
//! - Each table that is made while the files load is recorded, so that it can be frozen afterwards.
//! - An assignment to an upvalue fails in a hook if the variable was made while the files loaded.
//! - Code with no call or loop in it checks for an interrupt now and then, so that the time limit can stop it.
//!
//! The added code reads two globals, whose names no script can spell. [`super::freeze`] sets them.

use std::collections::BTreeSet;

use super::bytecode::{Chunk, Error, Instruction, Proto, op};

/// The global that holds the set of new tables while the files load, and `false` afterwards.
pub const NEW_TABLES_GLOBAL: &str = "(new tables)";
/// The global that holds a table while the files load, and `false` afterwards. A closure keeps this value beside each
/// variable that it assigns to, as that variable's guard, and writes to the guard before each assignment.
pub const VARIABLE_GUARD_GLOBAL: &str = "(variable guard)";
/// The most operations between two interrupt checks. One can take milliseconds, as when it compares or joins huge strings.
const OPERATIONS_PER_INTERRUPT_CHECK: u32 = 32;

/// Kinds of `CAPTURE`: a copy of a register, and an upvalue of the enclosing function.
const CAPTURE_VALUE: u8 = 0;
const CAPTURE_UPVALUE: u8 = 2;

pub fn instrument(bytecode: &[u8]) -> Result<Vec<u8>, Error> {
    let mut chunk = Chunk::read(bytecode)?;
    let first_global_name = chunk.strings.len();
    chunk.strings.extend([NEW_TABLES_GLOBAL.into(), VARIABLE_GUARD_GLOBAL.into()]);
    let mut assigned_by_proto: Vec<BTreeSet<u8>> = Vec::new();
    for proto in &mut chunk.protos {
        // The compiler shares only closures whose upvalues never change, so they need no guards.
        if proto.shared_closures.iter().any(|child| !assigned_by_proto[*child].is_empty()) {
            return Err(Error::UnsupportedBytecode);
        }
        let own_assigned = assigned_upvalues(proto, &assigned_by_proto);
        add_interrupt_checks(proto);
        add_guards(proto, &own_assigned, &assigned_by_proto, first_global_name)?;
        assigned_by_proto.push(own_assigned);
    }
    chunk.write()
}

/// The upvalues that a function assigns to, itself or in a function inside it. `assigned_by_proto` has them for the functions
/// before it.
fn assigned_upvalues(proto: &Proto, assigned_by_proto: &[BTreeSet<u8>]) -> BTreeSet<u8> {
    let mut own_assigned = BTreeSet::new();
    for (index, instruction) in proto.code.iter().enumerate() {
        if instruction.op == op::SETUPVAL {
            own_assigned.insert(instruction.b);
        } else if instruction.op == op::NEWCLOSURE {
            let captures = assigned_captures(proto, index, assigned_by_proto);
            own_assigned.extend(captures.iter().filter(|it| it.a == CAPTURE_UPVALUE).map(|it| it.b));
        }
    }
    own_assigned
}

/// Of the captures that follow the `NEWCLOSURE` at `index`, those that the closure assigns to.
fn assigned_captures(proto: &Proto, index: usize, assigned_by_proto: &[BTreeSet<u8>]) -> Vec<Instruction> {
    let child = proto.children[proto.code[index].operand_d() as usize];
    assigned_by_proto[child].iter().map(|upvalue| proto.code[index + 1 + usize::from(*upvalue)]).collect()
}

/// Gives a function one more register, and one more upvalue for the guard of each of `own_assigned`.
fn add_guards(
    proto: &mut Proto,
    own_assigned: &BTreeSet<u8>,
    assigned_by_proto: &[BTreeSet<u8>],
    first_global_name: usize,
) -> Result<(), Error> {
    let is_guarded = |it: &Instruction| matches!(it.op, op::NEWTABLE | op::DUPTABLE | op::NEWCLOSURE);
    if own_assigned.is_empty() && !proto.code.iter().any(is_guarded) {
        return Ok(());
    }
    let scratch_register = proto.register_count;
    let first_guard = proto.upvalue_count;
    let line = proto.line_defined;
    proto.register_count = scratch_register.checked_add(1).ok_or(Error::FunctionTooLarge { line })?;
    proto.upvalue_count =
        first_guard.checked_add(own_assigned.len() as u8).ok_or(Error::FunctionTooLarge { line })?;
    let guard_of = |upvalue: u8| first_guard + own_assigned.range(..upvalue).count() as u8;
    let new_tables = proto.add_string_constant(first_global_name);
    let variable_guard = proto.add_string_constant(first_global_name + 1);

    // The captures of a new closure's guards, which follow the closure's own captures.
    let mut guard_captures = Vec::new();
    proto.code = rewrite_instructions(&proto.code, |index, instruction, code| {
        let new = |op, operands| Instruction::new(op, operands, instruction.line);
        let get_global =
            |name| Instruction { aux: Some(name), ..new(op::GETGLOBAL, [scratch_register, 0, 0]) };
        let skip_one_if_false = new(op::JUMPIFNOT, [scratch_register, 1, 0]);
        match instruction.op {
            op::NEWTABLE | op::DUPTABLE => {
                let record = new(op::SETTABLE, [scratch_register, scratch_register, instruction.a]);
                code.extend([instruction, get_global(new_tables), skip_one_if_false, record]);
            }
            op::SETUPVAL => {
                let get_guard = new(op::GETUPVAL, [scratch_register, guard_of(instruction.b), 0]);
                let write_guard = new(op::SETTABLEN, [scratch_register, scratch_register, 0]);
                code.extend([get_guard, skip_one_if_false, write_guard, instruction]);
            }
            op::NEWCLOSURE => {
                for capture in assigned_captures(proto, index, assigned_by_proto) {
                    guard_captures.push(match capture.a {
                        CAPTURE_UPVALUE => new(op::CAPTURE, [CAPTURE_UPVALUE, guard_of(capture.b), 0]),
                        _ => new(op::CAPTURE, [CAPTURE_VALUE, scratch_register, 0]),
                    });
                }
                if !guard_captures.is_empty() {
                    code.push(get_global(variable_guard));
                }
                code.push(instruction);
            }
            _ => code.push(instruction),
        }
        if proto.code.get(index + 1).is_some_and(|next| next.op != op::CAPTURE) {
            code.append(&mut guard_captures);
        }
    });
    Ok(())
}

/// Adds an interrupt check wherever some path has had [`OPERATIONS_PER_INTERRUPT_CHECK`] operations since its last one.
fn add_interrupt_checks(proto: &mut Proto) {
    // For each instruction, the most operations since a check on any path to it. Every loop has a check, so only the
    // jumps that go forward matter.
    let mut max_operations = vec![0; proto.code.len() + 1];
    proto.code = rewrite_instructions(&proto.code, |index, instruction, code| {
        let mut operations = if is_interrupt_check(&instruction) { 0 } else { max_operations[index] };
        if can_be_slow(&instruction) {
            if operations == OPERATIONS_PER_INTERRUPT_CHECK {
                // A long jump checks for an interrupt, even to the next instruction.
                code.push(Instruction::new(op::JUMPX, [0; 3], instruction.line));
                operations = 0;
            }
            operations += 1;
        }
        code.push(instruction);
        // A fast call that succeeds goes on after its target.
        let jump_destination =
            instruction.jump_target.map(|target| target + usize::from(instruction.is_fast_call()));
        for next in jump_destination.into_iter().chain([index + 1]) {
            max_operations[next] = max_operations[next].max(operations);
        }
    });
}

/// Whether the VM calls its interrupt at this instruction.
fn is_interrupt_check(instruction: &Instruction) -> bool {
    matches!(instruction.op, op::CALL | op::RETURN | op::JUMPBACK | op::JUMPX | op::FORNLOOP | op::FORGLOOP)
}

/// Whether an instruction's time can grow with its operands, or it can reach a library function as a metamethod.
fn can_be_slow(instruction: &Instruction) -> bool {
    use op::*;
    let is_index = matches!(instruction.op, GETIMPORT..=SETTABLEN);
    let is_comparison_or_arithmetic =
        matches!(instruction.op, JUMPIFEQ..=POWK | SUBRK | DIVRK | IDIV | IDIVK);
    let is_other = matches!(instruction.op, CONCAT | MINUS | LENGTH | FORNPREP | GETVARARGS);
    is_index || is_comparison_or_arithmetic || is_other || instruction.is_fast_call()
}

/// Replaces each instruction with those that `emit` pushes for it. A jump to it then goes to the first of those.
fn rewrite_instructions(
    old: &[Instruction],
    mut emit: impl FnMut(usize, Instruction, &mut Vec<Instruction>),
) -> Vec<Instruction> {
    let mut code = Vec::new();
    let mut starts = Vec::new();
    for (index, instruction) in old.iter().enumerate() {
        starts.push(code.len());
        emit(index, *instruction, &mut code);
    }
    for instruction in &mut code {
        instruction.jump_target = instruction.jump_target.map(|target| starts[target]);
    }
    code
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use mlua::{ChunkMode, Compiler, Lua};

    use super::*;

    /// Random statements over the variables `a`, `b` and `t`, which nested functions capture and shadow.
    fn random_statements(rng: &mut Rng, depth: u32) -> String {
        let mut source = String::new();
        for _ in 0..rng.u32(1..6) {
            let kind = if depth == 0 { rng.u32(..7) } else { rng.u32(..16) };
            let body = if kind < 7 { String::new() } else { random_statements(rng, depth - 1) };
            source += &match kind {
                0 => "a = (a * 31 + b) % 1009".into(),
                1 => "b += math.max(a, select('#', unpack(t))) % 7".into(),
                2 => "t = { a, b, n = { a < b, x = b } }".into(),
                3 => "a, b = b % 1009, bit32.bxor(a, #t, 5)".into(),
                4 => "a = (a + string.byte(`{b}`, 1) + math.abs(math.floor(-b / 3))) % 997\n"
                    .repeat(rng.usize(..12)),
                5 => "b += select(2, pcall(function() local _ = {} error('at') end)):match(':(%d+):')".into(),
                6 => "\n".repeat(rng.usize(..400)),
                7 => format!("if a % 2 == 0 and b ~= nil then {body} else b += 1 end"),
                8 => format!("for i = 1, 2 do b += i {body} end"),
                9 => format!("for _, v in ipairs({{ 1, 2 }}) do if v == a then continue end {body} end"),
                10 => format!("for _ in pairs({{ x = 1 }}) do {body} end for _ in {{ 1 }} do a += 1 end"),
                11 => format!("do local n = 0 repeat n += 1 {body} until n >= 2 end"),
                12 => format!("while true do {body} if t then break end end"),
                13 => format!("do local function f(...) {body} return ... end b += f(1, 2) end"),
                14 => format!("do local a = b pcall(function() {body} end) b = a end"),
                _ => format!("t = (function(b) {body} return {{ b }} end)(a)"),
            };
            source.push('\n');
        }
        source
    }

    fn assert_same_result(body: &str) {
        let source = format!("local a, b, t = 1, 2, {{}}\n{body}\nreturn `{{a}} {{b}} {{t[1]}}`");
        for level in [1, 2] {
            let uninstrumented = Compiler::new().set_optimization_level(level).compile(&source).unwrap();
            let run = |bytecode: &[u8], is_loading: bool| {
                let lua = Lua::new();
                lua.sandbox(true).unwrap();
                for name in [NEW_TABLES_GLOBAL, VARIABLE_GUARD_GLOBAL] {
                    lua.globals().set(name, is_loading.then(|| lua.create_table().unwrap())).unwrap();
                }
                lua.load(bytecode).set_name("=test").set_mode(ChunkMode::Binary).call::<String>(()).unwrap()
            };
            let instrumented = instrument(&uninstrumented).unwrap();
            let expected = run(&uninstrumented, false);
            assert_eq!(run(&instrumented, false), expected, "{source}");
            assert_eq!(run(&instrumented, true), expected, "{source}");
        }
    }

    #[test]
    fn instrumented_code_gives_the_same_results_and_lines() {
        for seed in 0..100 {
            assert_same_result(&random_statements(&mut Rng::with_seed(seed), 4));
        }
    }

    #[test]
    fn jumps_still_land_when_the_added_code_takes_them_past_16_bits() {
        for tables in [4000, 12_000] {
            let long = "t = { a }\n".repeat(tables);
            assert_same_result(&format!("for i = 1, 3 do if i < b then {long} else a += i end end"));
            assert_same_result(&format!("for _, v in {{ 5, 6 }} do while a < v do a += 3 {long} end end"));
        }
    }

    #[test]
    fn another_version_of_bytecode_is_refused() {
        let mut bytecode = Compiler::new().compile("return 1").unwrap();
        bytecode[0] += 1;
        assert!(matches!(instrument(&bytecode), Err(Error::UnsupportedBytecode)));
    }
}
