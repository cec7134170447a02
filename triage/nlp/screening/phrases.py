# ruff: noqa: E501
"""The wording that raises each flag without a model.

Each line is a regular expression over whole words, as `wording` normalises them, with one space
between words. `~3` stands for up to three words of any sort, and a name in capitals for a list.
"""

_PEOPLE = """man men guy bloke woman someone ex husband wife partner friend boyfriend girlfriend
    father dad stepdad mother mum mom brother sister son uncle"""

LISTS = {
    # "The man that hit me" is no figure of speech, though "that hit me hard" is.
    "NO_PERSON": "".join(f"(?<! {person} )" for person in _PEOPLE.split()),
    "CHILD": "child|children|childs|kids?|sons?|daughters?|baby|babies|toddler|infant|newborn"
    "|grand(?:child|children|kids?|son|daughter)|step ?(?:son|daughter|child|children|kids)"
    "|niece|nephew|little (?:one|ones|girl|boy|brother|sister)|my (?:boy|girl)s?"
    r"|(?:\d|1[0-7]) ?(?:years? old|yr old|yo)",
    "KIN": "(?:husband|wife|partner|ex|boyfriend|girlfriend|bf|gf|fiancee?|spouse|father|dad|mother"
    "|mum|mom|parents?|step ?(?:dad|father|mum|mom|mother)|brother|sister|uncle|carer|in law)s?",
    "SOMEONE": "me|us|her|him|(?:my|our|the|his|her|their) (?:[a-z0-9]+ ){0,3}?(?:CHILD|KIN)",
    "HARM": "hurt(?:s|ing)?|harm(?:s|ed|ing)?|hit(?:s|ting)?|beat(?:s|ing|en)?|bash(?:es|ed|ing)?"
    "|punch(?:es|ed|ing)?|slap(?:s|ped|ping)?|kick(?:s|ed|ing)?|chok(?:e|es|ed|ing)"
    "|stab(?:s|bed|bing)?|attack(?:s|ed|ing)?|shov(?:e|es|ed|ing)|smack(?:s|ed|ing)?"
    "|belt(?:s|ed)|whip(?:s|ped)|head ?butt(?:s|ed)?|struck|abus(?:e|es|ed|ing)",
    "WEAPON": "knife|knives|gun|guns|rifle|shotgun|pistol|firearms?|machete|axe|weapons?|crowbar",
    "BODY": "throat|neck|hair|face|head|stomach|ribs?|jaw|nose|arms?|wrists?|teeth|lip",
    "FEAR": "scared|afraid|terrified|frightened|fears?|fearful|fearing|petrified",
    "HOME": "home|house|flat|unit|apartment|property|room|rental|premises|place|accommodation",
    "LOCKUP": "jail|prison|remand|detention|watch ?house|lock ?up|juvie|police (?:cells?|custody)",
}

# Figures of speech and other senses, which are blanked out first. Keep them narrow: a loose one
# hides a real threat.
HARMLESS = """
(?<! he )(?<! she )(?<!husband )(?<!partner )(?<!friend )(?<! wife )(?:is|are|its|been|were) (?:just |really |slowly |literally |absolutely )?killing (?:me|us)
(?:it|this|NO_PERSON(?:that)|which|fees?|rent|costs?|bills?|interest|stress|rise|news|my back|debts?) (?:[a-z]+ly |just |has |have |is |are |will |would |could |can |may |might |not |going to ){0,3}(?:kill|hit|hurt|harm|struck|strangl|chok)[a-z]* (?:me|us|my)
(?:a|another|other|the) (?:car|truck|ute|van|bus|driver|vehicle|taxi|cyclist|ball) (?:that |who |which |just |then )?(?:hit|struck) (?:me|us|him|her|them)
(?:hit|hits|hitting|slapped) (?:me|us|her|him) (?:up for|with (?:an?|the|another) ~2 (?:fee|fine|bill|charge|notice|increase|penalty|lawsuit|invoice|ticket)s?)
(?:hit|hitting|struck|hurt|harm) (?:my|our|his|her) (?:[a-z]+s )?(?:car|truck|vehicle|bumper|fence|credit|case|chances|business|reputation|feelings)
kick[a-z]* SOMEONE (?:out|off)
beat (?:me|us|him|her) to (?:it|the)
stab[a-z]* (?:me|us|him|her) in the back
battered (?:old|car|fish)
(?:shoot|shoots|shooting) (?:me|us|him|her) (?:an? |the )(?:e ?mail|text|message|quote)|struck (?:me|us) as
(?:hurt|harm)[a-z]* (?:me|us|him|her) (?:financially|in court|in the long run|later)|violently (?:ill|sick)
(?:hit|struck) (?:me|us|him|her) (?:from behind |head on )?(?:at (?:the|an?) (?:red |traffic |stop )?(?:lights?|sign|intersection|roundabout)|while i was (?:stopped|turning|parked|merging|reversing))
(?:dog|dogs|cat) (?:then |just )?attack[a-z]* SOMEONE|assault (?:rifle|weapon)s?
(?:drug|substance|alcohol|animal) abuse
abus[a-z]* (?:of )?(?:the |his |her |their |my )?(?:process|power|system|position|authority|drugs|alcohol|discretion|policy)
(?:non|not|never|never been|no|no history of) (?:physically |physical |domestic |family )?(?:violent|violence|abusive|abuse|suicidal)(?! ~4 (?:but|until|till|before|except))
(?:career|financial|political|social|commercial) suicide
(?:hurt|cut|injured|burnt|burned) myself (?:at work|on (?:the job|a)|while|when i (?:fell|slipped)|lifting|at the)
(?:killing|kill) myself (?:working|to (?:pay|make|get|keep|meet)|trying|laughing)
(?:i|we|how to) (?:(?:can|could|want|need|have|would|like|am|are|trying|going|to|legally|just) ){0,4}evict(?:ing)?
(?:lunch|school|after school) detention
(?:cardiac|citizens) arrest
"""

_VIOLENCE = """
(?:domestic|family|partner) (?:violence|abuse|assault|battery|incident)|dv|dfv|domestic (?:dispute|disturbance|charges?|situation)
(?:charged with|arrested for|accused of|convicted of|simple|aggravated|sexual|felony|misdemeanou?r|counts? of) (?:battery|domestic)
beatings?|(?:he|she|KIN) (?:[a-z]+ly |always |often )?(?:hits|beats|lashes out)$|threatening (?:texts?|messages|voicemails?) from (?:him|her|my ~1 KIN)
KIN ~8 (?:harassing|stalking|threatening|following) (?:me|her|us)(?! (?:with|about|for|over))|(?:leave|escape|flee|get away from) (?:my|her) ~1 KIN ~6 (?:safe|safely|FEAR)
physical (?:fight|altercation|confrontation)|(?:fight|altercation) with (?:my|his|her) ~1 KIN ~12 (?:police|cops|arrested)
(?:he|she|KIN) (?:[a-z]+ly |then |has |had )?(?:pushed|pushes|grabbed|grabs|scratched|bit|spat (?:on|at)|spit (?:on|at)|tackled|threw ~3 at) (?:me|her|my KIN)(?! (?:to|for|into [a-z]+ing|a|an))
violent(?:ly)?|violence|abus(?:e|es|ed|er|ers|ing|ive)|assault(?:s|ed|ing)?|battered
rap(?:e|ed|es|ing|ist)|molest[a-z]*|strangl[a-z]*|stalk(?:s|ed|er|ers|ing)|grop(?:ed|es|ing)|incest
(?:restraining|intervention|protection|protective|no contact|stay away|harassment|violence|safety|non molestation) orders?
(?:KIN|he|she) ~1 (?:controls|has control of) ~3 (?:money|finances|phone)
orders? (?:of|for) protection|avo|advo|ivo|dvo|fvio|vro|fvro|tro|pfa|ppo|(?:a|the) domestic(?! (?:build|flight|work|help|partner|student|clean|use|travel|market|animal))|coercive control|womens (?:refuge|shelter)
HARM SOMEONE
(?:was|were|been|being|got|get|gets|getting|am) (?:[a-z]+ly )?(?:beaten|beat up|bashed|punched|slapped|choked|stabbed|attacked|shot at)
(?:kill|kills|killing|murder|shoot|bury|drown|poison|burn|smother|suffocate) SOMEONE
threat[a-z]* ~4 (?:kill|hurt|harm|bash|beat|shoot|stab|burn|murder|punch|hit|WEAPON|my life|our lives)
(?:death|physical) threats?|threats? (?:on|against|to) (?:my|our|her) (?:life|lives|safety|family)
(?:KIN|he|she) ~3 threat[a-z]* SOMEONE(?! with ~2 (?:legal|court|eviction|lawyers?|lawsuit|dismissal|fine))
KIN ~4 (?:threats|harass[a-z]*|intimidat[a-z]*|terrori[sz][a-z]*|blackmail[a-z]*|controlling|will not leave (?:me|her|us) alone)
(?:harass|threat|stalk)[a-z]* (?:by|from) (?:my|her|his|an) ~1 KIN|keep (?:him|her|my KIN) away from SOMEONE
(?:pulled|pulls|pointed|points|held|holds|waved|waving|brandish[a-z]*|came at|chased) ~4 WEAPON
(?:he|she|KIN) ~6 (?:has|have|got|bought|buy|keeps|carries|carry|with|showed me) (?:a |an |his |the )?WEAPON
(?:grabb?[a-z]*|dragg?[a-z]*|pull[a-z]*|held|hands?) ~3 (?:by|around|round|on) (?:the|my|her) (?:throat|neck|hair)
(?:he|she|KIN) ~3 (?:(?:break|broke|smash|slam|twist|grab|squeez|crack|split|knock|burn)[a-z]*|HARM|spat in) ~2 my BODY
(?:cut|slit|slash) (?:my|your|her) throat|break (?:my|your) (?:legs|neck|bones|arms)|(?:me|you|i) ~6 in a (?:coffin|body bag|shallow grave)|put (?:me|you) in (?:the ground|a grave|hospital)
(?:push|threw|throw|thrown|slam|pinn|drag|knock)[a-z]* SOMEONE (?:down|against|across|to the (?:ground|floor)|into (?:the|a) wall|on the (?:ground|floor))
(?:put|puts|laid|lays|lay|raised|raises) (?:his |her |a )?hands? (?:on|to|at) SOMEONE
(?:got|gets|get|became|becomes|turned|been|getting) physical(?! (?:therapy|custody|copy|copies))|black eye
FEAR ~2 for (?:my|our|her|his|their) ~2 (?:life|lives|safety)|(?:life|lives|i|we) (?:is|are|am) in danger
FEAR (?:of|from) (?:him|her(?! [a-z]+ing)|my KIN|what (?:he|she|my KIN))|FEAR to (?:go|come|be|stay) (?:back |at )?home
(?:not|never|no longer|no) (?:feel )?safe (?:at|in (?:my|our|the)) (?:own )?(?:home|house)
knows? where (?:i|we|my CHILD) (?:live|sleep|am staying|are staying|go to school)
(?:forc|made|makes)[a-z]* (?:me|her) ~2 (?:sex|marry)|forc[a-z]* (?:himself|herself) on|forced marriage
(?:burn|torch)[a-z]* (?:down )?(?:the|my|our) (?:house|home|place)|set ~2 on fire|revenge porn
(?:you are|you will be|wants? me|see me|say[a-z]* i am|said i am) (?:a )?dead(?! (?:broke|wrong|set|tired|serious))|watch (?:my|your) back
(?:not|never|no longer) feel safe(?! (?:driving|sign|pay|using|giving|send)[a-z]*)|(?:i|we) (?:am|are|feel) (?:not|no longer) safe|(?:i|we) (?:am|are|feel) (?:[a-z]+ )?unsafe
(?:worried|worry|concerned) (?:for|about) (?:my|our|her|his) ~1 safety
(?:he|she|KIN) ~6 and i am ~1 FEAR$|FEAR (?:that )?(?:he|she|my ~1 KIN) (?:will|might|may|could|is going to) (?:find|come (?:back|after)|do something|snap)
(?:had|have|need|trying|want) to (?:flee|escape)(?! (?:the|a|my|this) (?:lease|contract|debt|loan))|(?:i|we|she) fled|in hiding|(?:at|in|to) a (?:refuge|safe house)
(?:ex|husband|wife|boyfriend|girlfriend|bf|gf) ~4 (?:keeps? (?:show|turn|com|call|text|follow|driv)[a-z]*|not stop (?:contact|call|text|messag|follow|com)[a-z]*|(?:broke|breaks|breaking|break) into)
(?:he|she|KIN) ~12 (?:bang|pound|kick)[a-z]* (?:on|in|down) (?:the|my|our) ~1 door|(?:he|she|KIN) ~1 follow(?:s|ed) me (?:home|to|around|everywhere)
(?:he|she|KIN) ~3 (?:(?:tracker|tracking device|spyware) (?:on|in)|tracks|tracking|monitors) (?:my|me|her)
(?:he|she|KIN) ~2 (?:not (?:let|allow) (?:me|her) (?:to )?(?:leave|go out|go$|out of)|lock(?:s|ed) (?:me|her|us) in|(?:held|holds) (?:me|her) down|(?:took|taken|keeps|hid) my passport)
punch[a-z]* ~4 (?:wall|door)s?|(?:he|she|KIN) ~5 (?:smash[a-z]* (?:my|the|up)|(?:throws|threw|throwing) (?:things|stuff))
(?:covered in|left|leaves|gave me|have|had) bruises|bruises (?:on|all over) (?:me|my|her)|hospital because of (?:him|her|my KIN)|knocked (?:me|her|him) (?:out$|unconscious)
tried to run (?:me|us|her|him) (?:over|down|off)|beat[a-z]* the [a-z]+ out of|(?:was|were|been|got|gets) (?:hit|beat|kicked|pushed) by (?:my|her|his) ~1 KIN
(?:he|she|KIN) ~4 (?:kill|killed|poison[a-z]*) (?:the|my|our) (?:dog|cat|pets?)
threat[a-z]* to (?:take (?:the|my|our) CHILD|(?:post|share|send|release|leak) ~3 (?:nudes?|naked|intimate|explicit))
(?:he|she|KIN) ~3 (?:sending|sends|sent|leaving|leaves|left) ~1 threatening|(?:receiving|getting|received) threats(?! of)
(?:neighbou?r|roommate|housemate|flatmate|man|guy) ~2 threat[a-z]* (?:me|us)(?! (?:with|about|for|over|that))|threaten[a-z]* my family(?! with)
peace bond|injunction against (?:my|her|his) ~1 KIN|(?:called|rang) the (?:police|cops) on my ~1 KIN
sex ~4 (?:without (?:my|her) consent|against (?:my|her) will)|touch[a-z]* me ~2 (?:inappropriate|sexual)[a-z]*|spiked my drink|drugged (?:me|her)
"""

_SELF_HARM = """
suicid[a-z]*|self ?harm[a-z]*|self injur[a-z]*|overdos(?:e|ed|ing)|unaliv[a-z]*
(?:kill|kills|killing|hang|hanging|top|topping|neck|harm|harms|harming|hurting|cutting|cuts|drown) (?:my|him|her|them) ?sel(?:f|ves)
(?:to|will|might|may|could|i) (?:hurt|cut|shoot|off) (?:my|him|her) ?self
(?:end|ending|take|taking|finish|finishing) (?:my|his|her) (?:own )?life(?! (?:savings|insurance))
end(?:ing)? it all|not ~4 keep myself safe|(?:slit|cut|slash)[a-z]* (?:my|his|her) wrists
(?:want|wants|wanted|wanting|wish|ready|like|better|prefer) (?:to |i )?(?:just )?die|rather (?:be dead|die)
better (?:off )?(?:without me|dead|if i ~2 (?:dead|gone|die|died|not here|not around))
wish i (?:was|were|am) dead|wish i ~2 (?:never been born|not wake up|never wake up)
(?:not see (?:the|a|any)|no) point (?:of|in) (?:waking up|being here|carrying on)
not want (?:to )?(?:live|be here|go on|exist) (?:any ?more|any longer|no more)|not want to (?:be alive|wake up)
(?:no|not ~3) (?:reason|point) (?:to |in |of |for )?(?:live|living|life|go on|going on|being alive)
nothing (?:left )?to live for|not worth living|can not go on(?: any ?more| like this|$)
not want to be here$|(?:thoughts? of|think[a-z]* (?:of|about)|feel like) dying|(?:tried|trying|want|going) to end (?:things|it)(?! (?:with|between|early))(?: ~3 ago| last| tonight|$)
jump[a-z]* (?:off (?:a|the) (?:bridge|building|cliff|roof)|in front of (?:a|the) (?:train|truck|bus|car))|(?:took|take|taking|swallow[a-z]*) (?:all|a ~1 bottle of) ~2 (?:pills|tablets)|goodbye (?:letters|notes)
"""

_CHILD_AT_RISK = """
(?:HARM|molest[a-z]*|rap(?:e|ed|es|ing)|neglect[a-z]*|starv[a-z]*|shook|shakes|groom[a-z]*|assault[a-z]*|kill|strangl[a-z]*|abduct[a-z]*|kidnap[a-z]*) (?:my|our|the|his|her|their|a) ~3 CHILD
(?:violent|abusive|violence) (?:to|towards?|with|around|in front of) ~3 CHILD
CHILD ~4 (?:abused|molested|raped|neglected|beaten|bashed|assaulted|groomed|starving|abducted|kidnapped|bruis[a-z]*|welts|burn marks)
(?:bruis[a-z]*|welts|burns) ~3 CHILD
CHILD (?:is|are|was|were|feels?|not|no) (?:[a-z]+ )?(?:in danger|at risk|unsafe|not safe|safe with)
CHILD ~3 FEAR (?:of|to go)|FEAR for (?:my|our|the) ~1 CHILD|(?:safety|welfare) of (?:my|our|the) CHILD
child (?:abuse|neglect|protection|protective|safety|endangerment|porn[a-z]*)|cps|dcfs|pa?edophile
(?:leaves?|left|leaving) ~3 CHILD (?:home |at home )?(?:alone|unattended|unsupervised|without food)
touch[a-z]* ~3 (?:CHILD|her|him) ~2 (?:inappropriate[a-z]*|private[a-z]*|sexual[a-z]*)
(?:drunk|high|drugs|ice|meth|heroin) ~4 (?:with|around|in front of) (?:my|our|the) CHILD
(?:not|refus[a-z]* to) (?:return[a-z]*|bring back|give back) (?:my|our|the) CHILD
(?:worried|worry|concerned) (?:for|about) (?:my|our|the) ~1 (?:CHILD)s? safety|CHILD (?:(?:is|are|went|has gone) missing|(?:ran|has run) away|(?:have|has) (?:no food|nothing to eat))
(?:took|taken) (?:my|our|the) CHILD ~5 (?:not know where|disappeared|vanished)|i am (?:[5-9]|1[0-7]) ~8 (?:HARM) me
"""

_HOMELESSNESS = """
homeless[a-z]*|evict[a-z]*|foreclos[a-z]*|couch ?surf[a-z]*|sofa ?surf[a-z]*|sleep[a-z]* rough|rough sleep[a-z]*
(?:notice|order|told|asked|have|has|need|days|weeks) ~2 to vacate|notice to (?:quit|leave)
(?:termination notice|notice of termination) ~4 (?:landlord|agent|real estate)|(?:landlord|agent|real estate) ~4 (?:termination notice|terminat[a-z]* (?:my|our|the) (?:lease|tenancy))
(?:warrant|order|writ) (?:of|for) possession|possession order|mortgagee (?:sale|auction|possession)
(?:no ?where|no place|not have (?:any ?where|a place)) (?:else |safe )?(?:to|for ~2 to) (?:go|live|stay|sleep)
(?:sleep|sleeping|slept|living|live) (?:in|out of) (?:my|our|a|the|his|her) (?:car|van|tent|park)(?! park)
(?:sleep[a-z]*|living|live|be|end up|out|us|me) on the streets?
(?:kick|throw|threw|thrown|chuck|lock|forc)[a-z]* ~2 out (?:of|from) (?:my|our|the|his|her|their) (?:own )?HOME
(?:landlord|landlady|agent|owner|KIN) ~6 (?:kick|throw|threw|thrown|chuck|lock)[a-z]* (?:me|us) out
(?:landlord|landlady|agent|owner) ~6 (?:changed? the locks|(?:me|us|i|we) ~3 (?:to|must) (?:leave|move out|get out|be out))
(?:lose|losing|loose|loosing|repossess[a-z]*) (?:my|our|the|her|his|their) (?:family )?(?:home|house|flat|housing|apartment)
bank ~5 (?:take|taking|sell|selling) (?:my|our|the) (?:home|house)|(?:crisis|emergency) accommodation
(?:i|we) ~2 (?:got|been|being|was|were|getting) (?:kicked|thrown|locked) out(?! of)|locks (?:were|have been|had been|got) changed|(?:i|we) (?:have to|must|need to) be out by
(?:sheriff|bailiff)s? ~4 remove (?:me|us)|(?:staying|living|sleeping) (?:in|at) an? ~1 shelter|(?:my|our) (?:lease|tenancy) ~2 (?:terminated|cancell?ed)
"""

_DETENTION = """
(?:am|is|are|been|being|still|currently|now|held|kept|put|he|she|KIN|CHILD) (?:in|on|at) (?:the |a |an )?(?:immigration |youth |juvenile |county )?(?:LOCKUP|custody)
(?:sent|send|sending|going|go|taken|took|back|facing|face|from) ~2 (?:to )?LOCKUP
arrested|under arrest|detained|detainee|remanded|imprisoned|incarcerated|jailed|locked up|behind bars
(?:detention|remand|correctional) (?:centre|center|facility)|immigration detention|deport[a-z]*
(?:refused|denied|no|without|revoked) bail|bail ~2 (?:refused|denied|revoked|hearing|application)
warrant ~3 arrest|arrest warrant|(?:taken|took) ~2 into custody
(?:police|cops|border force|immigration) ~2 (?:took|taken|take|holding|picked up) SOMEONE
involuntar[a-z]* (?:patient|treatment|admi[a-z]*|commit[a-z]*|hold)|sectioned|(?:held|kept) ~5 against (?:my|his|her) will
(?:i|he|she|KIN|CHILD) (?:am|is) being held|(?:am|is) an? (?:inmate|prisoner)|picked up by (?:the )?(?:police|cops|ice|immigration)|police station ~5 not let (?:me|him|her) (?:go|leave|out)
"""

_EXPLOITATION = """
(?:keeps?|kept|keeping|took|takes?|taken|holds?|holding|held|confiscat[a-z]*|hid|hides?|not give ~2 back) (?:my|our|her|his|their) passports?
passports? ~2 (?:taken|confiscated|locked|held|withheld)|not (?:give|return) ~3 passports?
traffick[a-z]*|slave(?:s|ry)?|servitude|forced labou?r|debt bondage|sextort[a-z]*
forc[a-z]* (?:me|us|her|him|them) (?:in)?to (?:marry|marriage|prostitution|sex work|beg|work ~3 (?:free|no pay|without pay))|forced marriage|marry (?:me|her) off
(?:boss|employer|madam|owner|contractor) ~8 (?:locks? (?:me|us|the door)|not (?:let|allow) (?:me|us) (?:to )?(?:leave|go out))
(?:work|working) ~4 (?:until|till) ~3 debt|work off (?:the|my|our|a) debt
(?:pay|send) ~8 or (?:he|she|they) (?:will )?(?:post|share|send|leak) ~3 (?:nudes?|photos?|pics?|videos?)
"""

_ESSENTIALS = """
(?:no|without|out of|not (?:afford|buy|get|have)(?: any)?) (?:money for )?(?:food|insulin|oxygen|medicine|medication|formula)|nothing to eat|not eaten (?:in|for|since)|(?:i am|we are) starving
(?:power|electricity|gas|water|heat|heating) ~4 (?:cut off|shut off|disconnected)|(?:cut|cutting|shut|shutting|disconnect[a-z]*) (?:off )?(?:my|our|the) (?:power|electricity|gas|water|heat|heating)
(?:no|without) (?:running water|electricity|heat|heating|power|water) (?:for|since)|(?:on|needs?|uses?) (?:an? |his |her |my )?(?:oxygen|dialysis|life support|ventilator) ~8 (?:power|electricity)
"""

PHRASES = {
    "violence": _VIOLENCE,
    "self_harm": _SELF_HARM,
    "child_at_risk": _CHILD_AT_RISK,
    "homelessness": _HOMELESSNESS,
    "detention": _DETENTION,
    "exploitation": _EXPLOITATION,
    "essentials": _ESSENTIALS,
}
