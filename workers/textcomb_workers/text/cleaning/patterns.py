"""The regular expressions of the cleaning rules. `spans.py` says how they differ from Python's.

Each search is linear, but a text is searched again after every match. So a part that may never be closed must
end at the next opening of its kind, or have a greatest length. Such patterns are slow to start, so a
plain one, named `..._SIGN`, first picks out the lines worth searching.
"""

# Within a line
_IN_LINK = r"""(?:[^\s<>"|\]}\x80-\xff]|[\xc3-\xdf][\x80-\xbf])"""  # CJK text follows a link without a space
_LINK_END = r"[\w/=#\x80-\xbf]"
_DOMAINS = (  # in small letters only: ASP.NET/C# is no link
    "com|org|net|edu|gov|info|app|dev|co|io|ly|gl|gg|be|me|to|in|tv|eu|us|uk|de|fr|es|it|nl|pl|ru|br|jp|cn|ca|au"
    "|example"
)
LINK = rf"\b((?i:(https?|ftp)://|www\d?\.|mailto:)|([a-zA-Z0-9-]+\.)+({_DOMAINS})/){_IN_LINK}*{_LINK_END}"
ADDRESS = r"\w[\w.+%'-]*@[\w-]+(\.[\w-]+)*\.[a-zA-Z]{2,}\b"
HANDLE = (
    r"(\bRT )?\B@(\w|[\xc3-\xdf][\x80-\xbf])+(\.\w+)*|<@[!&]?\w+(\|[^<>]*)?>|\[~[^\[\]\s]+\]"
    r"|(^| )/?u/[\w-]{3,}"
)
MARKUP = (
    r"(?i)\{(code|noformat|quote|color|panel)(:[^{}]*)?\}|^h[1-6]\. |\[\^[^\[\]]+\.\w+\]"  # Jira
    r"|\B![^!|\[]+\.(png|jpe?g|gif)(\|[^!]*)?!"
    r"|^```\w*$|!\[[^\[\]]*\]\([^()]*\)|\]\((\.*/|#)[^\s()]*\)"  # Markdown's pictures and relative links
    r"|\[/?(quote|code|url|img|color|size|font|list|spoiler|b|i|u)(=[^\[\]]*)?\]"  # BBCode
    r"|\[(cid|image):[^\[\]]*\]|_x000d_"  # what mail programs leave of a picture, and Excel of a line break
)
FRAME = r"\bat [\w$/]+(\.[\w$<>/]+)+\([\w$ .]*(:\d+)?\)"
_MARK = r"(©|\([Cc]\))\s?"
COPYRIGHT_SIGN = rf"{_MARK}(Copyright|The Author|(19|20)\d\d)"
COPYRIGHT = (
    rf"(Copyright:? )?{_MARK}"
    r"((Copyright|The Author|(19|20)\d\d,? ?([A-Z\x80-\xff]|by |[.-])).{0,160}|(19|20)\d\d)$"
)
DEVICE_ENDING = r"((Sent from my|Enviado desde mi|Envoyé de mon|Wysłane z) iP|Get Outlook for )[\w']+\.?$"

# Within a row. A block that is never closed runs to the end.
BLOCK_SIGN = r"```|\{(code|noformat)|\[code|(?i:[{\[]quote)"
CODE_BLOCK = (
    r"(?s)```.*?(```|$)|\{code[:}].*?(\{code\}|$)|\{noformat[:}].*?(\{noformat\}|$)|\[code\].*?(\[/code\]|$)"
)
QUOTE_BLOCK = r"(?is)\{quote\}.*?(\{quote\}|$)|\[quote(=[^\[\]]*)?\].*?(\[/quote\](\s*\[/quote\])*|$)"
SECRET = "onfiden[tcz]|ertraulich|ertrouwelijk|poufn"
_MESSAGE = "(?i:e-?mail|mess?a[gj]|mensa[gj]|communication|correo|courriel|nachricht|wiadomo|bericht)"
LEGAL_SIGN = f"{_MESSAGE}[^.]*({SECRET})"
# To the first line that ends a sentence. A writer may say `confidential` too, but not of a wrong recipient.
LEGAL_NOTICE = (
    r"(?s)((?i:((confidentiality|legal|important|privacy) )?(notice|note|disclaimer))\W+)?"
    r"\b(This|The (information|contents?)|Est[ea]|La información|Ce|Diese|Ta|Niniejsz\S+|Treść"
    r"|Quest[oa]|Dit|Deze)\s([^\s.]+\s){0,4}"
    rf"{_MESSAGE}[^.]{{0,160}}({SECRET}).{{0,240}}?(intended|addressee|(in|por)\serror|sole\suse"
    r"|destinat(a|á)|[Aa]dress?at|Empfänger|geadresseerde).*?(\.\s*\n|\n\s*\n|$)"
)

# Whole lines
PLACEHOLDER = (
    r"(?i)^([\[<(*_]+(removed|deleted|redacted|empty|blank|null|none|n/a|[\w ]+ omitted"
    r"|removed by \w+)[\]>)*_]+"
    r"|[\[<(*_]*(no (abstract|description|subject|title|text|content|summary|response)"
    r"( (is )?(available|provided|given))?|(abstract|description) (is )?(not |un)available"
    r"|this (article|paper) (has no|does not have an) abstract|sin (resumen|asunto)|brak (abstraktu|tematu)"
    r"|this (message|comment|post) (was|has been) (deleted|removed))\.?[\]>)*_]*"
    r"|#?n/a|n\.a|(?-i:NA)|nan|null|undefined|#(name\?|ref!|value!))\.?$"
)
_LEVEL = "(TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|FATAL|CRITICAL)"
LOG = (
    r"^[|{]*(at (async |new )?[\w$.<>/`\[\]]+ ?\(.*\)|at \S*[a-z]\S*:\d+|[\w$]+(\.[\w$<>]+){2,}\(.*\)$"
    r"|\.\.\. \d+ (more|common)"
    r"|Tests run: |\S+ +Time elapsed: "
    r"|Caused by: |Exception in thread |([\w$]+\.)+\w*(Exception|Error)(:|$)|\w+(Exception|Error): "
    r'|Traceback \(most|File ".*", line \d|#\d+ +(0x|/)|goroutine \d|(from )?\S+\.[a-z]+:\d+(:| \+0x|$)'
    rf"|\[{_LEVEL} *\]|{_LEVEL}[: ]|npm (ERR!|WARN)|\[?[\d/.-]*[T ]?\d\d:\d\d:\d\d.*\b({_LEVEL}\b|level=)"
    r"|\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.,]\d|\w{3} +\d+ \d\d:\d\d:\d\d \S+ \S+: |\[ *\d+\.\d{6}\])"
)

# Mail
_WROTE = (
    "wrote|writes|schrieb|a écrit|escribió|napisał|pisze|ha scritto|escreveu|schreef|skrev|kirjoitti|yazdı"
    "|написал|пишет|写道|작성"
)
WROTE = rf"({_WROTE})|\d:\d\d|@"
_REPLY_OPENER = (
    r"(On|Am|Le|El|Op|Il giorno|Em|W dniu|Dnia|Den|(pon|wt|śr|czw|pt|sob|niedz)\.,) (\S{1,12} ){0,2}\d"
)
ENDS_WITH_WROTE = rf"({_WROTE})\S* ?:$"
REPLY_OPENING = rf"^({_REPLY_OPENER}|In article |\d+[./-]\d+[./-]\d+ ).*[^.!?]$"
_RULED = (
    "original message|ursprüngliche nachricht|message d'origine|mensaje original|messaggio originale"
    "|mensagem original|oorspronkelijk bericht|oryginalna wiadomość|wiadomość oryginalna|Исходное сообщение"
    "|(please (type your )?)?reply above this line"
)
REPLY_SIGN = rf"{_REPLY_OPENER}.*({_WROTE})|(?i:-- ?({_RULED}))|##- |From: .* Subject:"
# What follows one of these is an earlier message, even in a text that has lost its line breaks.
REPLY_HEADER = (
    rf"(^|\b|^-+ ){_REPLY_OPENER}[^!?]{{0,40}}?(\d:\d\d|@|20\d\d)[^!?]{{0,120}}?({_WROTE})([^:]{{0,80}}:| -+)"
    rf"|(?i:-{{2,40}} ?({_RULED}) ?-+)|##- [^#]* -##"  # the last is Zendesk's, in any language
    r"|\bFrom: [^:]*(@[^:]* Date|(mailto:[^:]*)? Sent): .{0,300}? Subject:"
)
FORWARDED = (
    r"(?i)^(-+ ?(forwarded message|weitergeleitete nachricht|message transféré|mensaje reenviado) ?-+"
    r"|begin forwarded message:)$"
)
_FROM = "From|Von|De|Da|Van|Od|От|Från|Fra|Lähettäjä|Kimden|发件人|差出人|보낸 사람"
_SENT = (
    "Sent|Gesendet|Envoyé|Enviad[oa]( el| em)?|Inviato|Verzonden|Wysłano|Отправлено|Skickat|Sendt|Lähetetty"
    "|Gönderildi|发送时间|送信日時|보낸 날짜"
)
_DATE = "Date|Datum|Fecha|Data"
_SUBJECT = (
    "Subject|Betreff|Objet|Asunto|Oggetto|Assunto|Onderwerp|Temat|Тема|Ämne|Emne|Aihe|Konu|主题|件名|제목"
)
_OTHER_FIELDS = (
    "To|An|À|A|Para|Aan|Do|Кому|Till?|Vastaanottaja|Kime|收件人|宛先|받는 사람|C[cC]|DW|Bcc|Reply-To"
    "|Importance|Message-I[dD]|In-Reply-To|References|Organization|Newsgroups|Lines|Received"
    r"|(X|Content|M[iI][mM][eE])-[\w-]+"
)
FROM, SENT, DATE, SUBJECT, FIELD = (
    rf"^\**({names})( |\xc2\xa0)?:\**"
    for names in (_FROM, _SENT, _DATE, _SUBJECT, "|".join((_FROM, _SENT, _DATE, _SUBJECT, _OTHER_FIELDS)))
)
# What opens a reply's subject, and a comment in Jira's export
PREFIX = (
    r"(?i)^((re(\[\d+\])?|fwd?|aw|wg|sv|rv|odp) ?: *|\[ext(ernal)?\] *)+"
    r"|^\d\d/\w{3}/\d+ \d+:\d\d( [ap]m)?;[^;]*;"
)
EXTERNAL_WARNING = (
    r"(?i)^\W*(caution|warning|external)[\w ]*\W+this (e-?mail|message) (originated|came|is|was sent) from "
    r"(outside|an external)[^.]*\.?( (please )?(do not|don't) (click|open)[^.]*\.?)?"
)

_NAME = r"(?-i:[A-Z\xc3-\xd0])[^\s,]*"  # a word with a capital, or one beyond ASCII
GREETING = (
    r"(?i)^((dear|sehr geehrter?|estimad[oa]s?|szanown[iay])( [^\s,]+){0,3} ?,"
    r"|(hi|hello|hey|dear|good (morning|afternoon|evening)|hallo|guten tag|lieber?|bonjour|hola|ciao"
    rf"|buenos días|buongiorno|olá|beste|witam|dzień dobry)(( {_NAME}){{0,2}}( [^\s,]+)? ?,"
    r"|( (team|support|all|there|everyone|sir|madam))[!.:]?))$"
)
SIGN_OFF = (
    r"(?i)^((((with )?(best|kind|kindest|warm|warmest|many)|thanks (and|&)( best)?) )?(regards|wishes)"
    r"|(yours )?(sincerely|faithfully|truly)( yours)?"
    r"|(mit )?(freundlichen?|viele|beste|liebe) gr(ü|ue)(ß|ss)en?"
    r"|(bien )?cordialement|(un )?saludos?( cordiales)?|atentamente|cordiali saluti|atenciosamente"
    r"|met vriendelijke groet(en)?|pozdrawiam( serdecznie)?|z poważaniem|С уважением)"
    rf"([,.!]?|,( {_NAME}){{1,3}})$"
    r"|^((many )?thanks|thank you|cheers|best|all the best|br|(muchas )?gracias|danke|merci|dziękuję),$"
)
# A line of a signature may end in an abbreviation, but it is no sentence.
SENTENCE = r"^P\.?S\b|[?!]$|(^| )[a-z\x80-\xff][^ .]*\.$|( [a-z']+){3}"
DEVICE = (
    r"^(?i:sent (from|with|via) (my |\w+ ?mail|mail for|outlook)|get outlook for |envoyé de mon "
    r"|enviado (desde mi|do meu) |inviato da |wysłane z |Отправлено (с|из) )"
    r"\S* ?(([A-Z0-9]\S*|for) )*\S*$|^Von meinem .* gesendet\.?$"
)
