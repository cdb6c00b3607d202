//! Reads and writes Luau bytecode, so that instructions can be added to a compiled script.
//!
//! The format is that of Luau's `Bytecode.h` and `lvmload.cpp`. The VM trusts its bytecode, so any version other than
//! the one that this module was written for is refused.

use bytes::{Buf, BufMut, TryGetError};

/// The versions of the bytecode and of its type information.
const VERSIONS: [u8; 2] = [6, 3];
const STRING_CONSTANT: u8 = 3;

/// Luau's opcodes, by Luau's names.
pub mod op {
    pub const LOADB: u8 = 3;
    pub const GETGLOBAL: u8 = 7;
    pub const SETGLOBAL: u8 = 8;
    pub const GETUPVAL: u8 = 9;
    pub const SETUPVAL: u8 = 10;
    pub const GETIMPORT: u8 = 12;
    pub const SETTABLE: u8 = 14;
    pub const GETTABLEKS: u8 = 15;
    pub const SETTABLEKS: u8 = 16;
    pub const SETTABLEN: u8 = 18;
    pub const NEWCLOSURE: u8 = 19;
    pub const NAMECALL: u8 = 20;
    pub const CALL: u8 = 21;
    pub const RETURN: u8 = 22;
    pub const JUMP: u8 = 23;
    pub const JUMPBACK: u8 = 24;
    pub const JUMPIFNOT: u8 = 26;
    pub const JUMPIFEQ: u8 = 27;
    pub const JUMPIFNOTLT: u8 = 32;
    pub const POWK: u8 = 44;
    pub const CONCAT: u8 = 49;
    pub const MINUS: u8 = 51;
    pub const LENGTH: u8 = 52;
    pub const NEWTABLE: u8 = 53;
    pub const DUPTABLE: u8 = 54;
    pub const SETLIST: u8 = 55;
    pub const FORNPREP: u8 = 56;
    pub const FORNLOOP: u8 = 57;
    pub const FORGLOOP: u8 = 58;
    pub const FORGPREP_INEXT: u8 = 59;
    pub const FASTCALL3: u8 = 60;
    pub const FORGPREP_NEXT: u8 = 61;
    pub const GETVARARGS: u8 = 63;
    pub const LOADKX: u8 = 66;
    pub const JUMPX: u8 = 67;
    pub const FASTCALL: u8 = 68;
    pub const CAPTURE: u8 = 70;
    pub const SUBRK: u8 = 71;
    pub const DIVRK: u8 = 72;
    pub const FASTCALL1: u8 = 73;
    pub const FASTCALL2: u8 = 74;
    pub const FASTCALL2K: u8 = 75;
    pub const FORGPREP: u8 = 76;
    pub const JUMPXEQKNIL: u8 = 77;
    pub const JUMPXEQKS: u8 = 80;
    pub const IDIV: u8 = 81;
    pub const IDIVK: u8 = 82;
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Luau compiled this file to bytecode that the server does not know")]
    UnsupportedBytecode,
    #[error("this function has too many variables; split it")]
    FunctionTooLarge { line: usize },
}

impl From<TryGetError> for Error {
    fn from(_: TryGetError) -> Self {
        Self::UnsupportedBytecode
    }
}

/// One compiled file.
pub struct Chunk {
    pub strings: Vec<Vec<u8>>,
    /// Each function comes after those that are defined inside it.
    pub protos: Vec<Proto>,
    main_proto: usize,
}

/// One compiled function.
pub struct Proto {
    pub register_count: u8,
    parameter_count: u8,
    pub upvalue_count: u8,
    is_vararg: u8,
    flags: u8,
    pub code: Vec<Instruction>,
    /// Each constant as it is encoded.
    constants: Vec<Vec<u8>>,
    /// The functions of which the VM keeps one closure as a constant, as indices of [`Chunk::protos`].
    pub shared_closures: Vec<usize>,
    /// The functions that are defined inside this one, as indices of [`Chunk::protos`].
    pub children: Vec<usize>,
    pub line_defined: usize,
    name_string_index: usize,
}

#[derive(Clone, Copy)]
pub struct Instruction {
    pub op: u8,
    pub a: u8,
    pub b: u8,
    pub c: u8,
    pub aux: Option<u32>,
    pub line: i32,
    /// The index of the instruction that this one may jump to. A fast call's target is the call that it stands for.
    /// With no target, the operands are written as they are.
    pub jump_target: Option<usize>,
}

/// The operand that holds the distance of a jump: 8, 16 or 24 bits.
#[derive(PartialEq)]
enum JumpOperand {
    C,
    D,
    E,
}

impl Instruction {
    pub fn new(op: u8, [a, b, c]: [u8; 3], line: i32) -> Self {
        Self { op, a, b, c, aux: None, line, jump_target: None }
    }

    pub fn operand_d(&self) -> i16 {
        i16::from_le_bytes([self.b, self.c])
    }

    pub fn is_fast_call(&self) -> bool {
        matches!(self.op, op::FASTCALL | op::FASTCALL1..=op::FASTCALL2K | op::FASTCALL3)
    }

    fn has_aux(&self) -> bool {
        use op::*;
        matches!(self.op, GETGLOBAL | SETGLOBAL | GETIMPORT | GETTABLEKS | SETTABLEKS | NAMECALL | LOADKX)
            || matches!(self.op, NEWTABLE | SETLIST | FORGLOOP | FASTCALL2 | FASTCALL2K | FASTCALL3)
            || matches!(self.op, JUMPIFEQ..=JUMPIFNOTLT | JUMPXEQKNIL..=JUMPXEQKS)
    }

    fn word_count(&self) -> usize {
        1 + usize::from(self.aux.is_some())
    }

    fn jump_operand(&self) -> Option<JumpOperand> {
        use op::*;
        match self.op {
            JUMP..=JUMPIFNOTLT | FORNPREP..=FORGPREP_INEXT | FORGPREP_NEXT | FORGPREP..=JUMPXEQKS => {
                Some(JumpOperand::D)
            }
            JUMPX => Some(JumpOperand::E),
            LOADB if self.c > 0 => Some(JumpOperand::C),
            _ => self.is_fast_call().then_some(JumpOperand::C),
        }
    }

    /// How far a jump goes, in words from the one after its first.
    fn jump_distance(&self) -> Option<isize> {
        Some(match self.jump_operand()? {
            JumpOperand::C => self.c.into(),
            JumpOperand::D => self.operand_d().into(),
            JumpOperand::E => (i32::from_le_bytes([0, self.a, self.b, self.c]) >> 8) as isize,
        })
    }

    /// `None` if the distance does not fit the operand.
    fn with_jump_distance(mut self, distance: isize) -> Option<Self> {
        let [low, middle, high, ..] = distance.to_le_bytes();
        match self.jump_operand()? {
            JumpOperand::C => self.c = low,
            JumpOperand::D => [self.b, self.c] = [low, middle],
            JumpOperand::E => [self.a, self.b, self.c] = [low, middle, high],
        }
        (self.jump_distance() == Some(distance)).then_some(self)
    }
}

impl Chunk {
    /// Reads what the compiler wrote at debug level 1: with lines, and without the names of variables.
    pub fn read(mut bytes: &[u8]) -> Result<Self, Error> {
        let input = &mut bytes;
        if read_bytes(input, VERSIONS.len())? != VERSIONS {
            return Err(Error::UnsupportedBytecode);
        }
        let strings = read_list(input, |input| Ok(read_length_prefixed(input)?.to_vec()))?;
        // No names of userdata types were given to the compiler.
        expect_zero(input)?;
        let protos = read_list(input, Proto::read)?;
        let main_proto = read_varint(input)?;
        if input.is_empty() {
            Ok(Self { strings, protos, main_proto })
        } else {
            Err(Error::UnsupportedBytecode)
        }
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        let mut output = VERSIONS.to_vec();
        write_varint(&mut output, self.strings.len());
        for string in &self.strings {
            write_varint(&mut output, string.len());
            output.extend(string);
        }
        output.push(0);
        write_varint(&mut output, self.protos.len());
        for proto in &self.protos {
            proto.write(&mut output)?;
        }
        write_varint(&mut output, self.main_proto);
        Ok(output)
    }
}

impl Proto {
    /// Adds a constant for one of [`Chunk::strings`], and returns the constant's index.
    pub fn add_string_constant(&mut self, string: usize) -> u32 {
        let mut constant = vec![STRING_CONSTANT];
        write_varint(&mut constant, string + 1);
        self.constants.push(constant);
        self.constants.len() as u32 - 1
    }

    fn read(input: &mut &[u8]) -> Result<Self, Error> {
        let register_count = input.try_get_u8()?;
        let parameter_count = input.try_get_u8()?;
        let upvalue_count = input.try_get_u8()?;
        let is_vararg = input.try_get_u8()?;
        let flags = input.try_get_u8()?;
        // Type information is dropped: only Luau's native code generator reads it.
        read_length_prefixed(input)?;
        let words = read_list(input, |input| Ok(input.try_get_u32_le()?))?;
        let mut shared_closures = Vec::new();
        let constants = read_list(input, |input| read_constant(input, &mut shared_closures))?;
        let children = read_list(input, read_varint)?;
        let line_defined = read_varint(input)?;
        let name_string_index = read_varint(input)?;
        let code = decode_instructions(&words, &read_lines(input, words.len())?)
            .ok_or(Error::UnsupportedBytecode)?;
        expect_zero(input)?;
        Ok(Self {
            register_count,
            parameter_count,
            upvalue_count,
            is_vararg,
            flags,
            code,
            constants,
            shared_closures,
            children,
            line_defined,
            name_string_index,
        })
    }

    fn write(&self, output: &mut Vec<u8>) -> Result<(), Error> {
        let code = resolve_jumps(&self.code).ok_or(Error::FunctionTooLarge { line: self.line_defined })?;
        let lines: Vec<i32> =
            code.iter().flat_map(|it| std::iter::repeat_n(it.line, it.word_count())).collect();
        output.extend([
            self.register_count,
            self.parameter_count,
            self.upvalue_count,
            self.is_vararg,
            self.flags,
            0,
        ]);
        write_varint(output, lines.len());
        for instruction in code {
            output.extend([instruction.op, instruction.a, instruction.b, instruction.c]);
            output.extend(instruction.aux.into_iter().flat_map(u32::to_le_bytes));
        }
        write_varint(output, self.constants.len());
        output.extend(self.constants.iter().flatten());
        write_varint(output, self.children.len());
        for child in &self.children {
            write_varint(output, *child);
        }
        write_varint(output, self.line_defined);
        write_varint(output, self.name_string_index);
        write_lines(output, &lines);
        output.push(0);
        Ok(())
    }
}

/// Splits words into instructions, and turns the distance of each jump into a target.
fn decode_instructions(words: &[u32], lines: &[i32]) -> Option<Vec<Instruction>> {
    let mut code = Vec::new();
    let mut starts = Vec::new();
    let mut position = 0;
    while let Some(word) = words.get(position) {
        let [op, operands @ ..] = word.to_le_bytes();
        if op > op::IDIVK {
            return None;
        }
        let mut instruction = Instruction::new(op, operands, lines[position]);
        if instruction.has_aux() {
            instruction.aux = Some(*words.get(position + 1)?);
        }
        code.push(instruction);
        starts.push(position);
        position += instruction.word_count();
    }
    for (instruction, start) in code.iter_mut().zip(&starts) {
        if let Some(distance) = instruction.jump_distance() {
            instruction.jump_target =
                Some(starts.binary_search(&start.checked_add_signed(1 + distance)?).ok()?);
        }
    }
    Some(code)
}

/// Turns each target into a distance. A jump that may not fit 16 bits goes by way of a `JUMPX` that is put before
/// it, as Luau's compiler does.
fn resolve_jumps(code: &[Instruction]) -> Option<Vec<Instruction>> {
    let word_offsets_with = |needs_trampoline: &[bool]| {
        let mut starts = vec![0];
        for (index, instruction) in code.iter().enumerate() {
            starts.push(
                starts[index] + instruction.word_count() as isize + 2 * isize::from(needs_trampoline[index]),
            );
        }
        starts
    };
    let mut needs_trampoline: Vec<bool> =
        code.iter().map(|it| it.jump_target.is_some() && it.jump_operand() == Some(JumpOperand::D)).collect();
    let worst_case_offsets = word_offsets_with(&needs_trampoline);
    for (index, instruction) in code.iter().enumerate() {
        let is_far =
            |target: usize| (worst_case_offsets[target] - worst_case_offsets[index]).abs() >= i16::MAX.into();
        needs_trampoline[index] &= instruction.jump_target.is_some_and(is_far);
    }
    let starts = word_offsets_with(&needs_trampoline);
    let mut resolved = Vec::new();
    for (index, instruction) in code.iter().enumerate() {
        let jump = |op, distance| Instruction::new(op, [0; 3], instruction.line).with_jump_distance(distance);
        match instruction.jump_target.map(|target| starts[target] - starts[index] - 1) {
            None => resolved.push(*instruction),
            Some(distance) if needs_trampoline[index] => {
                resolved.push(jump(op::JUMP, 1)?);
                resolved.push(jump(op::JUMPX, distance - 1)?);
                resolved.push(instruction.with_jump_distance(-2)?);
            }
            Some(distance) => resolved.push(instruction.with_jump_distance(distance)?),
        }
    }
    Some(resolved)
}

fn read_constant(input: &mut &[u8], shared_closures: &mut Vec<usize>) -> Result<Vec<u8>, Error> {
    let start = *input;
    match input.try_get_u8()? {
        // Nil, a boolean and a number.
        0 => {}
        1 => _ = read_bytes(input, 1)?,
        2 => _ = read_bytes(input, 8)?,
        STRING_CONSTANT => _ = read_varint(input)?,
        // The path of a global, the keys of a table, a closure and a vector.
        4 => _ = read_bytes(input, 4)?,
        5 => _ = read_list(input, read_varint)?,
        6 => shared_closures.push(read_varint(input)?),
        7 => _ = read_bytes(input, 16)?,
        _ => return Err(Error::UnsupportedBytecode),
    }
    Ok(start[..start.len() - input.len()].to_vec())
}

/// Reads the line of each word. Words are in spans of a power of two. Each span has a base line, each word has an
/// offset from that, and both are stored as differences from the one before.
fn read_lines(input: &mut &[u8], words: usize) -> Result<Vec<i32>, Error> {
    if input.try_get_u8()? != 1 {
        return Err(Error::UnsupportedBytecode);
    }
    let span = 1 << input.try_get_u8()?;
    let mut lines = Vec::new();
    let mut base = 0;
    let mut offset = 0_u8;
    for differences in read_bytes(input, words)?.chunks(span) {
        base += input.try_get_i32_le()?;
        for difference in differences {
            offset = offset.wrapping_add(*difference);
            lines.push(base + i32::from(offset));
        }
    }
    Ok(lines)
}

fn write_lines(output: &mut Vec<u8>, lines: &[i32]) {
    let base_of = |span: &[i32]| span.iter().copied().min().unwrap_or(0);
    let fits = |span: &[i32]| span.iter().copied().max().unwrap_or(0) - base_of(span) <= u8::MAX.into();
    let span_log2 = (1..=24_u8).rev().find(|log2| lines.chunks(1 << log2).all(fits)).unwrap_or(0);
    output.extend([1, span_log2]);
    let mut bases = Vec::new();
    let mut last_base = 0;
    let mut last_offset = 0;
    for span in lines.chunks(1 << span_log2) {
        let base = base_of(span);
        bases.put_i32_le(base - last_base);
        last_base = base;
        for line in span {
            let offset = (line - base) as u8;
            output.push(offset.wrapping_sub(last_offset));
            last_offset = offset;
        }
    }
    output.extend(bases);
}

fn read_bytes<'a>(input: &mut &'a [u8], length: usize) -> Result<&'a [u8], Error> {
    input.split_off(..length).ok_or(Error::UnsupportedBytecode)
}

fn expect_zero(input: &mut &[u8]) -> Result<(), Error> {
    if input.try_get_u8()? == 0 { Ok(()) } else { Err(Error::UnsupportedBytecode) }
}

fn read_length_prefixed<'a>(input: &mut &'a [u8]) -> Result<&'a [u8], Error> {
    let length = read_varint(input)?;
    read_bytes(input, length)
}

fn read_list<T>(
    input: &mut &[u8],
    mut read: impl FnMut(&mut &[u8]) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    (0..read_varint(input)?).map(|_| read(input)).collect()
}

/// Luau's variable-length integers are those of Protocol Buffers.
fn read_varint(input: &mut &[u8]) -> Result<usize, Error> {
    prost::decode_length_delimiter(input).or(Err(Error::UnsupportedBytecode))
}

fn write_varint(output: &mut Vec<u8>, number: usize) {
    prost::encode_length_delimiter(number, output).expect("a vector grows as needed");
}
