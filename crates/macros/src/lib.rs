//! The `class` attribute. The crate `smallblock` exports and documents it.
//!
//! It writes only safe calls to that crate: one table row for each function of the `impl` block.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Error, FnArg, Ident, ImplItem, ImplItemFn, ItemImpl, LitStr, Result, Signature, Type};

#[proc_macro_attribute]
pub fn class(options: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let block = syn::parse_macro_input!(item as ItemImpl);
    expand(options.into(), block).unwrap_or_else(Error::into_compile_error).into()
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Method,
    Constructor,
    Getter,
    Setter,
    Trace,
    Skip,
}

const ROLES: [(&str, Role); 5] = [
    ("constructor", Role::Constructor),
    ("get", Role::Getter),
    ("set", Role::Setter),
    ("trace", Role::Trace),
    ("skip", Role::Skip),
];

fn expand(options: TokenStream, mut block: ItemImpl) -> Result<TokenStream> {
    if block.trait_.is_some() || !block.generics.params.is_empty() {
        return Err(Error::new(block.impl_token.span, "a class is an inherent `impl` without generic parameters"));
    }
    let mut name = last_name(&block.self_ty).map(|name| name.unraw().to_string());
    let parser = syn::meta::parser(|option| {
        if !option.path.is_ident("name") {
            return Err(option.error("expected `name = \"...\"`"));
        }
        name = Some(option.value()?.parse::<LitStr>()?.value());
        Ok(())
    });
    parser.parse2(options)?;
    let name = name.ok_or_else(|| Error::new(block.self_ty.span(), "this class needs `name = \"...\"`"))?;

    let (mut members, mut overrides) = (Vec::new(), Vec::new());
    for item in &mut block.items {
        let ImplItem::Fn(function) = item else { continue };
        let ((role, name), signature) = (take_options(function)?, &function.sig);
        let (ident, is_static) = (&signature.ident, signature.receiver().is_none());
        match role {
            Role::Skip => {}
            Role::Trace => overrides.push(quote_spanned! {ident.span()=>
                fn trace(&self, tracer: &mut ::smallblock::Tracer) { Self::#ident(self, tracer) }
            }),
            Role::Constructor => {
                let (length, body) = glue(signature, role)?;
                overrides.push(quote! {
                    const CONSTRUCTOR: ::core::option::Option<(u8, ::smallblock::generated::Constructor<Self>)> =
                        ::core::option::Option::Some((#length, #body));
                });
            }
            Role::Method | Role::Getter | Role::Setter => {
                let (length, body) = glue(signature, role)?;
                let role = match role {
                    Role::Getter => quote!(Getter),
                    Role::Setter => quote!(Setter),
                    _ => quote!(Method),
                };
                members.push(quote! {
                    ::smallblock::generated::Member {
                        name: #name, role: ::smallblock::generated::Role::#role, is_static: #is_static, length: #length, body: #body,
                    }
                });
            }
        }
    }
    let class = &block.self_ty;
    Ok(quote! {
        #block

        impl ::smallblock::Class for #class {
            const NAME: &'static str = #name;
            const MEMBERS: &'static [::smallblock::generated::Member] = &[#(#members),*];
            #(#overrides)*
        }

        impl ::smallblock::IntoJs for #class {
            fn into_js<'s>(self, scope: &mut ::smallblock::HandleScope<'s>) -> ::smallblock::Result<::smallblock::Local<'s, ::smallblock::Value>> {
                ::smallblock::Instance::new(scope, self).map(::smallblock::Local::as_value)
            }
        }
    })
}

/// Removes a function's `#[js(...)]`, and gives its role and the name that scripts use.
fn take_options(function: &mut ImplItemFn) -> Result<(Role, String)> {
    let (mut role, mut name) = (Role::Method, None);
    for attribute in function.attrs.extract_if(.., |attribute| attribute.path().is_ident("js")) {
        attribute.parse_nested_meta(|option| {
            match ROLES.iter().find(|(word, _)| option.path.is_ident(word)) {
                Some(&(_, chosen)) => role = chosen,
                None if option.path.is_ident("name") => name = Some(option.value()?.parse::<LitStr>()?.value()),
                None => {
                    return Err(
                        option.error("expected `constructor`, `get`, `set`, `trace`, `skip` or `name = \"...\"`")
                    );
                }
            }
            Ok(())
        })?;
    }
    let own = function.sig.ident.unraw().to_string();
    let own = own.strip_prefix("set_").filter(|_| role == Role::Setter).unwrap_or(&own);
    Ok((role, name.unwrap_or_else(|| camel_case(own))))
}

fn camel_case(name: &str) -> String {
    let (leading, rest) = name.split_at(name.len() - name.trim_start_matches('_').len());
    let mut words = rest.split('_');
    let mut result = format!("{leading}{}", words.next().unwrap_or_default());
    for mut letters in words.map(str::chars) {
        result.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    }
    result
}

/// `Local` for `smallblock::Local<Value>`, or for a reference to one.
fn last_name(of: &Type) -> Option<&Ident> {
    match of {
        Type::Path(path) => path.path.segments.last().map(|segment| &segment.ident),
        Type::Reference(reference) => last_name(&reference.elem),
        Type::Group(group) => last_name(&group.elem),
        _ => None,
    }
}

/// How many arguments the function takes from a script, and a closure that calls it with them.
///
/// Arguments are converted before the instance is borrowed, since a conversion may run a getter that uses it.
fn glue(signature: &Signature, role: Role) -> Result<(u8, TokenStream)> {
    if let Some(keyword) = &signature.asyncness {
        return Err(Error::new(keyword.span, "a member cannot be `async`: see `Function::new_async`"));
    }
    let [scope, arguments, this] = ["scope", "arguments", "this"].map(|name| Ident::new(name, Span::mixed_site()));
    let (mut conversions, mut passed, mut borrow) = (Vec::new(), Vec::new(), None);
    for input in &signature.inputs {
        let parameter = match input {
            FnArg::Typed(parameter) => &parameter.ty,
            FnArg::Receiver(receiver) if receiver.reference.is_some() && role != Role::Constructor => {
                borrow = Some(if receiver.mutability.is_some() { quote!(with_mut) } else { quote!(with) });
                passed.push(this.clone());
                continue;
            }
            _ => {
                return Err(Error::new(
                    input.span(),
                    "a method takes `&self` or `&mut self`, and a constructor neither",
                ));
            }
        };
        let index = conversions.len();
        passed.push(match last_name(parameter).map(Ident::to_string).as_deref() {
            Some("HandleScope") => scope.clone(),
            Some("Arguments") => arguments.clone(),
            name => {
                let variable = Ident::new(&format!("argument{index}"), Span::mixed_site());
                let convert =
                    if name == Some("Local") { quote!(cast()) } else { quote_spanned!(parameter.span()=> to(#scope)) };
                conversions.push(quote!(let #variable = #arguments.get(#index).#convert?;));
                variable
            }
        });
    }
    let (ident, output) = (&signature.ident, signature.output.span());
    let call = quote!(Self::#ident(#(#passed),*));
    let result = match role {
        Role::Constructor => quote_spanned!(output=> ::smallblock::generated::Constructed::<Self>::into_result(#call)),
        _ => quote_spanned!(output=> ::smallblock::IntoJs::into_js(#call, #scope)),
    };
    let body = match borrow {
        Some(borrow) => quote! {
            let #this = #arguments.this().cast::<::smallblock::Instance<Self>>()?;
            #(#conversions)*
            #this.#borrow(#scope, |#this, #scope| #result)?
        },
        None => quote!(#(#conversions)* #result),
    };
    Ok((conversions.len() as u8, quote!(|#scope, #arguments| { let _ = (&#scope, &#arguments); #body })))
}
