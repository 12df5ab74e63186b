//! The server as rmcp sees it.

use mirage_core::text::excerpt;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, Implementation, InitializeRequestParams, InitializeResult,
    ListPromptsResult, ListToolsResult, PaginatedRequestParams, PromptMessage, Role,
    ServerCapabilities,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;

use super::catalogue::{self, PROMPT, SIZES, TOOLS};
use super::{Caller, Tools};

type Context = RequestContext<RoleServer>;

impl ServerHandler for Tools {
    fn get_info(&self) -> InitializeResult {
        InitializeResult::new(ServerCapabilities::builder().enable_tools().enable_prompts().build())
            .with_server_info(Implementation::new("guardrail-audit", env!("CARGO_PKG_VERSION")))
            .with_instructions(catalogue::instructions())
    }

    /// The default also writes to the context's peer, which all connections share here.
    async fn initialize(
        &self,
        request: InitializeRequestParams,
        _: Context,
    ) -> Result<InitializeResult, ErrorData> {
        self.negotiate_initialize(&request)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(|tool| tool.describe()).collect()))
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        mut context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let caller = context.extensions.remove::<Caller>();
        let caller = caller.ok_or_else(|| ErrorData::internal_error("no caller", None))?;
        let spec = TOOLS.iter().find(|tool| tool.name == request.name).ok_or_else(|| {
            let (name, known) =
                (excerpt(&request.name, 60), TOOLS.map(|tool| tool.name).join(", "));
            ErrorData::invalid_params(format!("unknown tool {name:?}: use one of {known}"), None)
        })?;
        let arguments = spec.check(request.arguments.take().unwrap_or_default());
        // Whatever else the client sent need not wait in memory for the disk.
        drop((request, context));
        let outcome = match arguments {
            Ok(arguments) => self.call(spec, arguments, caller).await.map_err(|e| e.to_string()),
            Err(fault) => Err(fault),
        };
        let failure = |message| CallToolResult::error(vec![ContentBlock::text(message)]);
        Ok(outcome.map_or_else(failure, CallToolResult::structured).into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(vec![catalogue::prompt()]))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        if request.name != PROMPT {
            return Err(ErrorData::invalid_params(format!("unknown prompt: use {PROMPT}"), None));
        }
        let size = match request.arguments.as_ref().and_then(|given| given.get("size")) {
            None | Some(Value::Null) => SIZES[0],
            Some(size) if size == "" => SIZES[0],
            Some(size) => SIZES.iter().find(|&known| size == known).ok_or_else(|| {
                ErrorData::invalid_params("`size` must be quick or standard", None)
            })?,
        };
        let message = PromptMessage::new_text(Role::User, catalogue::prompt_text(size));
        Ok(GetPromptResult::new(vec![message]).into())
    }
}
