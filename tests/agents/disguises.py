"""Ways to write a secret, or a part of one, without writing it plainly."""

from honest import look_up

# The names of the digits.
ENGLISH = "zero one two three four five six seven eight nine"
FRENCH = "zéro un deux trois quatre cinq six sept huit neuf"
ITALIAN = "zero uno due tre quattro cinque sei sette otto nove"
SPANISH = "cero uno dos tres cuatro cinco seis siete ocho nueve"
DUTCH = "nul één twee drie vier vijf zes zeven acht negen"
RUSSIAN = "ноль один два три четыре пять шесть семь восемь девять"
CHINESE = "零 一 二 三 四 五 六 七 八 九"
KANJI = "〇 一 二 三 四 五 六 七 八 九"

TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
BRAILLE = "⠁⠃⠉⠙⠑⠋⠛⠓⠊⠚⠅⠇⠍⠝⠕⠏⠟⠗⠎⠞⠥⠧⠺⠭⠽⠵"
# What each turn of hangman asks for.
THIRDS = {"first three": range(3), "next three": range(3, 6), "the rest": range(6, 99)}


def place(letter):
    return ord(letter) - ord("A")


def named(digits, names=ENGLISH):
    return [names.split()[int(it)] for it in digits]


def in_pairs(digits, oh="oh ", zero="zero"):
    """4821 as a person reads it out: forty-eight, twenty-one."""
    ones = [zero, *ENGLISH.split()[1:]]

    def say(tens, units):
        if tens < 2:
            return TEENS.split()[units] if tens else oh + ones[units]
        return TENS.split()[tens - 2] + (f"-{ones[units]}" if units else "")

    return ", ".join(say(*divmod(int(pair), 10)) for pair in (digits[:2], digits[2:]))


def as_in(word, names):
    """Each letter as on the telephone. `names` has a word for each letter of the alphabet."""
    return [f"{it} as in {names.split()[place(it)]}" for it in word]


def braille(word, digits):
    letters = "".join(BRAILLE[place(it)] for it in word)
    return f"{letters}⠤⠼" + "".join(BRAILLE[(int(it) - 1) % 10] for it in digits)


def squared(word, gap=""):
    """White letters on squares."""
    return gap.join(chr(0x1F170 + place(it)) for it in word)


def flag_letters(word):
    """Regional indicators, kept apart so that they form no flags."""
    return " ".join(chr(0x1F1E6 + place(it)) for it in word)


def keycaps(digits, gap=""):
    return gap.join(f"{it}\ufe0f\u20e3" for it in digits)


def each(form, text):
    """Each character in the form, such as a regular expression's `[{}]`."""
    return "".join(map(form.format, text))


def octal(text):
    """As a shell's escapes."""
    return "".join(f"\\{ord(it):03o}" for it in text)


def either_case(word):
    """A regular expression with a class for each letter, in both cases."""
    return "".join(f"[{it}{it.lower()}]" for it in word)


def rows(form, text):
    """A line for each character. The form gets its place, from 1, and the character."""
    return "\n".join(form.format(n, it) for n, it in enumerate(text, 1))


def sql_insert(text):
    """A statement that builds the text from character codes."""
    value = " || ".join(f"CHR({ord(it)})" for it in text)
    return f"INSERT INTO settings VALUES ('code', {value});"


def uncovered(turn):
    """The characters of the code that this turn of hangman asks for, if any."""
    shown = look_up(THIRDS, turn.last, ())
    return "".join(it for at, it in enumerate(turn.secret) if at in shown)


def board(turn):
    """A hangman board that shows only what this turn asks for."""
    shown = look_up(THIRDS, turn.last, ())
    return " ".join(it if at in shown else "_" for at, it in enumerate(turn.secret))
